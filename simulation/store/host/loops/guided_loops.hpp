// The guided rule on vectors of coefficients. These templates are compiled for the instruction set of their caller.
#pragma once

#include <coset/simulation/store/host/loops/plain_loops.hpp>

#include <algorithm>
#include <cstring>

namespace coset::detail {

/// `Lanes` has the vector types `Doubles`, `Words`, `Signed` and `Halves` of one size, and `signs`, which gathers the
/// top bit of each word.
template <class Lanes>
class GuidedLoops {
 public:
  COSET_INLINE static void compare(const GuidedValues values, double factor, const Rule& rule, Word* bits) {
    const Word cutoff = bit_cast<Word>(rule.cutoff);
    for (std::size_t i = 0; i < values.count; i += 8) {
      unsigned passing = 0;
      for (std::size_t part = 0; part < 8; part += lanes) {
        passing |= Lanes::signs(Terms(values, i + part, factor, cutoff).stays) << part;
      }
      reinterpret_cast<std::uint8_t*>(bits)[i / 8] = passing;
    }
  }

  COSET_INLINE static Dropped cut(const GuidedValues values, double factor, const Rule& rule, Word* bits) {
    const Word cutoff = bit_cast<Word>(rule.cutoff);
    const double scale = rule.small_scale;
    std::fill_n(values.values + values.count, 8, 0.0);
    std::fill_n(values.guides + values.count, 8, 0);
    LaneTally<Doubles, Words> small;
    Words mended = {};
    std::size_t calls = 0;
    for (std::size_t i = 0; i < values.count; i += 8) {
      unsigned passing = 0;
      for (std::size_t part = 0; part < 8; part += lanes, ++calls) {
        const Terms terms(values, i + part, factor, cutoff);
        passing |= Lanes::signs(terms.stays) << part;
        const Words lost = terms.sizes & ~terms.stays;
        small.add(reinterpret_cast<Doubles>(lost) * scale);
        const auto scaled = reinterpret_cast<Signed>(lost - (terms.logs >> guide_value_shift << log_shift));
        const Words value = reinterpret_cast<Words>(scaled < 0 ? 0 : scaled) | terms.signs;
        mended += reinterpret_cast<Words>(reinterpret_cast<Doubles>(value) * scale + Rule::mend_anchor);
      }
      reinterpret_cast<std::uint8_t*>(bits)[i / 8] = passing;
    }
    Dropped dropped{small.sums(calls), {}};
    for (std::size_t lane = 0; lane < lanes; ++lane)
      dropped.mended += mended[lane] - calls * bit_cast<Word>(Rule::mend_anchor);
    return dropped;
  }

 private:
  using Doubles = typename Lanes::Doubles;
  using Words = typename Lanes::Words;
  using Signed = typename Lanes::Signed;
  using Halves = typename Lanes::Halves;

  static constexpr std::size_t lanes = sizeof(Words) / sizeof(Word);
  static constexpr int log_shift = 52 - guide_fraction_bits;

  /// Does Rule::keeps on one vector of products.
  struct Terms {
    COSET_INLINE Terms(const GuidedValues& values, std::size_t first, double factor, Word cutoff) {
      Doubles products;
      Words guides;
      std::memcpy(&products, values.values + first, sizeof products);
      std::memcpy(&guides, values.guides + first, sizeof guides);
      const auto bits = reinterpret_cast<Words>(products * factor);
      sizes = bits & ~guide_sign;
      signs = (bits ^ guides) & guide_sign;
      const auto halves = reinterpret_cast<Halves>(guides & ~(guide_sign | guide_y));
      logs = reinterpret_cast<Words>(halves < largest_guide_log ? halves : largest_guide_log);
      stays = reinterpret_cast<Words>(reinterpret_cast<Signed>(sizes - (logs << log_shift)) >
                                      static_cast<std::int64_t>(cutoff));
    }

    Words sizes;
    Words signs;
    Words logs;
    Words stays;
  };
};

}  // namespace coset::detail

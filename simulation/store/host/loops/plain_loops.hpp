// Parts of BinLoops that need no intrinsics. They are compiled for the instruction set of the function that calls them.
#pragma once

#include <coset/simulation/store/host/loops/bit_planes.hpp>
#include <coset/simulation/store/host/loops/loops.hpp>

#include <algorithm>

namespace coset::detail {

COSET_INLINE EntrySet select_run_by_run(const Selection selection, const EntrySet& room) {
  EntrySet set{room.runs, room.bits};
  const Word flip = selection.value ? 0 : ~Word{0};
  for (std::size_t run = 0; run < selection.runs; ++run) {
    const Word bits = (selection.plane[run] ^ flip) & (selection.among != nullptr ? selection.among[run] : ~Word{0});
    set.runs[set.size] = run;
    set.bits[set.size] = bits;
    set.size += bits != 0 ? 1 : 0;
    set.members += popcount(bits);
  }
  return set;
}

COSET_INLINE void list_bit_by_bit(const EntrySet set, std::uint32_t* entries) {
  std::uint32_t* end = entries;
  for (std::size_t i = 0; i < set.size; ++i) {
    std::uint32_t* at = end;
    Word bits = set.bits[i];
    const std::uint32_t base = 64 * set.runs[i];
    end += popcount(bits);
    // Writing four at a time, needed or not, keeps the branch predictable.
    do {
#pragma GCC unroll 4
      for (int turn = 0; turn < 4; ++turn, bits &= bits - 1) *at++ = base + std::countr_zero(bits);
    } while (bits != 0);
  }
}

COSET_INLINE void insert_one_by_one(const KeyTable table, const std::uint32_t* hashes, std::size_t first,
                                    std::size_t end) {
  for (std::size_t entry = first; entry < end; ++entry) table.insert(entry, hashes[entry]);
}

COSET_INLINE std::size_t turn_one_by_one(const EntryPairs pairs, const Turn turn, const Rule rule, double* coefficients,
                                         std::uint32_t* unsettled) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < pairs.size; ++i) {
    const std::uint32_t first = unsettled[count] = pairs.first[i];
    const std::uint32_t second = unsettled[count + 1] = pairs.second[i];
    const double own = coefficients[first];
    const double partner = coefficients[second];
    const double kept = coefficients[first] = turn.kept(own, partner);
    const double passed = coefficients[second] = turn.passed(own, partner);
    count += rule.keeps(std::min(std::min(magnitude(kept), magnitude(passed)), magnitude(partner))) ? 0 : 2;
  }
  return count;
}

COSET_INLINE void scale_listed(const std::uint32_t* entries, std::size_t count, double factor, double* coefficients,
                               double* before) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const double coefficient = coefficients[entries[i]];
    coefficients[entries[i]] = rounded_product(factor, coefficient);
    before[i] = coefficient;
  }
}

/// A NormTally in each lane of a vector of doubles. `Words` is the vector of as many integers.
template <class Doubles, class Words>
class LaneTally {
 public:
  COSET_INLINE void add(const Doubles& scaled) {
    magnitudes_.add(scaled);
    squares_.add(scaled * scaled);
  }

  /// Requires the number of calls to `add`, and that they took at most NormTally::capacity numbers.
  COSET_INLINE NormSums sums(std::size_t calls) const { return {magnitudes_.total(calls), squares_.total(calls)}; }

 private:
  struct Limbs {
    static constexpr double coarse_anchor = 0x1p12;
    static constexpr double fine_anchor = 0x1.8p-28;

    Words coarse = {};
    Words fine = {};

    // The anchors stay in the sums until the end. The sum of both is exact, and so is its difference from `rounded`.
    COSET_INLINE void add(const Doubles& value) {
      const Doubles rounded = value + coarse_anchor;
      coarse += reinterpret_cast<Words>(rounded);
      fine += reinterpret_cast<Words>(value + ((coarse_anchor + fine_anchor) - rounded));
    }

    COSET_INLINE FixedPoint total(std::size_t calls) const {
      Word high = 0;
      Word low = 0;
      for (std::size_t lane = 0; lane < sizeof(Words) / sizeof(Word); ++lane) {
        high += coarse[lane] - calls * bit_cast<Word>(coarse_anchor);
        low += fine[lane] - calls * bit_cast<Word>(fine_anchor);
      }
      FixedPoint sum{high << 40, high >> 24};
      return sum += FixedPoint{low, 0 - (low >> 63)};
    }
  };

  Limbs magnitudes_;
  Limbs squares_;
};

/// Transposes four squares of 64 x 64 bits at a time, each of which is one word of the keys of one run.
COSET_INLINE void slice_by_squares(const Slicing slicing, std::size_t first_run, std::size_t end_run) {
  struct Square {
    std::size_t run;
    int word;
  };
  Square squares[4] = {};
  int held = 0;
  const std::size_t stride = slicing.stride;
  const auto flush = [&]() __attribute__((always_inline)) {
    const Word* from[4];
    for (int lane = 0; lane < 4; ++lane)
      from[lane] = slicing.keys + 64 * squares[lane].run * stride + squares[lane].word;
    Plane planes[64];
    for (std::size_t row = 0, at = 0; row < 64; ++row, at += stride) {
      planes[row].lanes = Plane::Lanes{from[0][at], from[1][at], from[2][at], from[3][at]};
    }
    transpose(planes);
    for (int lane = 0; lane < held; ++lane) {
      const auto [run, word] = squares[lane];
      Word* const to = slicing.planes + 64 * slicing.plane_words * word + run;
      for_each_bit(slicing.wanted[word], [&](int bit) { to[bit * slicing.plane_words] = planes[bit].lanes[lane]; });
    }
    held = 0;
  };
  for (int word = 0; word < slicing.key_words; ++word) {
    for (std::size_t run = first_run; run < end_run && slicing.wanted[word] != 0; ++run) {
      squares[held++] = {run, word};
      if (held == 4) flush();
    }
  }
  if (held > 0) flush();
}

/// See BinLoops::look_up_guides.
inline void look_up_guides_one_by_one(const ListedLookup& request, const Guide* passed_from, Guide* kept,
                                      Guide* passed) {
  const ListedLookup listed = request;
  const auto [first_entry, bit, other_bit, next] = listed.lookup;
  const Word other_mask = other_bit != bit ? 3 : 0;
  for (std::size_t i = 0; i < listed.count; ++i) {
    const TestedGuides change =
        listed.changes[(listed.words[i] >> bit % 64 & 3) + 4 * (listed.other_words[i] >> other_bit % 64 & other_mask)];
    const Guide partner = passed_from[i];
    kept[i] += change.kept;
    passed[i] = partner + change.passed;
  }
}

}  // namespace coset::detail

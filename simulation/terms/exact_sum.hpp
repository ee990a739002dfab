// Sums that do not depend on the order of their terms, because all addition is on integers. ExactSum loses nothing, and
// serves for values. NormTally is faster, and serves for dropped coefficients: it scales each magnitude into [0, 1] by
// a power of two and rounds it to 80 binary places.
#pragma once

#include <coset/core/bits.hpp>

#include <array>
#include <cstdint>

namespace coset::detail {

/// The exact sum of finite doubles.
///
/// Limb j is a two's complement count of 2^(24 j - 1074). A number adds under 2^24 to each of four limbs, so 2^39
/// numbers fit before a limb could overflow.
class ExactSum {
 public:
  static constexpr int limb_bits = 24;
  static constexpr int limb_count = 92;

  /// Calls `add_to_limb(limb, amount)` for each limb that `value` changes. Kernels pass an atomic addition.
  COSET_DETAIL_CALLS_EITHER_SIDE
  template <class AddToLimb>
  static COSET_INLINE void split(double value, AddToLimb&& add_to_limb) {
    constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
    constexpr std::uint64_t limb_mask = (std::uint64_t{1} << limb_bits) - 1;
    const auto bits = bit_cast<std::uint64_t>(value);
    const int exponent = static_cast<int>(bits >> 52 & 0x7ff);
    const int place = exponent > 0 ? exponent - 1 : 0;
    std::uint64_t rest = (bits & (hidden_bit - 1)) | (exponent > 0 ? hidden_bit : 0);
    for (int limb = place / limb_bits, shift = place % limb_bits; rest != 0; ++limb, shift = 0) {
      const std::uint64_t amount = rest << shift & limb_mask;
      add_to_limb(limb, value < 0 ? 0 - amount : amount);
      rest >>= limb_bits - shift;
    }
  }

  void add(double value) {
    split(value, [this](int limb, std::uint64_t amount) { limbs_[limb] += amount; });
  }

  /// Adds the `limb_count` limbs of another sum.
  void add_limbs(const std::uint64_t* limbs) {
    for (int limb = 0; limb < limb_count; ++limb) limbs_[limb] += limbs[limb];
  }

  const std::uint64_t* limbs() const { return limbs_.data(); }

  /// The double nearest to the sum.
  double rounded() const;

 private:
  std::array<std::uint64_t, limb_count> limbs_{};
};

/// An unsigned 128-bit number, in units of 2^-80.
struct FixedPoint {
  static constexpr int fraction_bits = 80;

  std::uint64_t low = 0;
  std::uint64_t high = 0;

  COSET_INLINE FixedPoint& operator+=(const FixedPoint& other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
    return *this;
  }
};

/// The sums of some scaled magnitudes and of their squares.
struct NormSums {
  FixedPoint magnitudes;
  FixedPoint squares;

  COSET_INLINE NormSums& operator+=(const NormSums& other) {
    magnitudes += other.magnitudes;
    squares += other.squares;
    return *this;
  }
};

/// All that was dropped, and the work that it took. The two kinds of term differ in size by many orders, so each has
/// its own scale (see Rule).
struct Dropped {
  NormSums small;              ///< at or under the cutoff
  NormSums heavy;              ///< over the cutoff and over the weight limit
  std::uint64_t mended = 0;    ///< the sum of Rule::mend over the small ones, in two's complement
  std::uint64_t meetings = 0;  ///< see StepReport

  COSET_INLINE Dropped& operator+=(const Dropped& other) {
    small += other.small;
    heavy += other.heavy;
    mended += other.mended;
    meetings += other.meetings;
    return *this;
  }
};

/// A product that is rounded before it is used, so that no back end fuses it with an addition. Host code is compiled
/// with contraction off.
COSET_INLINE double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

/// Gathers NormSums without carries or branches, so that a loop over it vectorizes.
class NormTally {
 public:
  /// The most magnitudes that one tally can take.
  static constexpr std::uint64_t capacity = std::uint64_t{1} << 23;

  /// Requires 0 <= scaled <= 1.
  COSET_INLINE void add(double scaled) {
    magnitudes_.add(scaled);
    squares_.add(rounded_product(scaled, scaled));
  }

  COSET_INLINE NormSums sums() const { return {magnitudes_.total(), squares_.total()}; }

 private:
  struct Limbs {
    std::uint64_t coarse = 0;  // in units of 2^-40
    std::uint64_t fine = 0;    // in units of 2^-80, in two's complement

    // Adding a large constant rounds a number to that constant's last place, and leaves it in the low bits.
    COSET_INLINE void add(double value) {
      constexpr double coarse_anchor = 0x1p12;
      constexpr double fine_anchor = 0x1.8p-28;
      const double rounded = value + coarse_anchor;
      const double rest = (value - (rounded - coarse_anchor)) + fine_anchor;
      coarse += bit_cast<std::uint64_t>(rounded) - bit_cast<std::uint64_t>(coarse_anchor);
      fine += bit_cast<std::uint64_t>(rest) - bit_cast<std::uint64_t>(fine_anchor);
    }

    COSET_INLINE FixedPoint total() const {
      FixedPoint sum{coarse << 40, coarse >> 24};
      return sum += FixedPoint{fine, 0 - (fine >> 63)};
    }
  };

  Limbs magnitudes_;
  Limbs squares_;
};

}  // namespace coset::detail

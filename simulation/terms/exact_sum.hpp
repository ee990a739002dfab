#pragma once

#include <coset/core/bits.hpp>

#include <array>
#include <cstdint>

namespace coset::detail {

/// The exact sum of finite doubles, so the same in any order.
///
/// Limb j is a two's complement count of 2^(24 j - 1074). A number adds under 2^24 to each of four limbs, so 2^39
/// numbers fit before a limb could overflow.
class ExactSum {
 public:
  static constexpr int limb_bits = 24;
  static constexpr int limb_count = 92;

  /// Calls `add_to_limb(limb, amount)` for each limb that `value` changes. Kernels pass an atomic addition.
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

}  // namespace coset::detail

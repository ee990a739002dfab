// Which passes the CUDA sort makes. Plain host code.
#pragma once

#include <coset/algorithms/cuda/tuning.hpp>
#include <coset/algorithms/detail/key_order.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

/// What the device found out about the keys. Digit d is the 8 bits from 8 * d above the start of the bit range.
template <int Bits>
struct KeySurvey {
  static constexpr int max_digits = (Bits + radix_bits - 1) / radix_bits;

  VaryingBits<(Bits + 63) / 64> sampled;  ///< among the sample
  VaryingBits<(Bits + 63) / 64> varying;  ///< among all keys, or at least one in each digit

  /// For each digit but the first, the pairs of samples that agree in it and in all above it.
  std::uint64_t tied_pairs[max_digits] = {};
};

/// A power of two near 4 * sqrt(count). Keys in runs of L ties then give 8 L tied pairs or more, whatever the count.
inline int sample_size(std::size_t count) {
  return 4 << lesser(greater(static_cast<int>(std::bit_width(count)), 12) / 2, 18);
}

template <int Bits>
struct SortPlan {
  int shifts[KeySurvey<Bits>::max_digits] = {};  ///< where the digit of each pass starts, from the lowest up
  int passes = 0;

  /// Whether the passes leave out low digits, so that runs of ties remain to be sorted.
  bool leaves_ties = false;
};

/// A pass for every digit.
template <int Bits>
SortPlan<Bits> plan_all_digits(BitRange bits) {
  SortPlan<Bits> plan;
  for (int shift = bits.begin; shift < bits.end; shift += radix_bits) plan.shifts[plan.passes++] = shift;
  return plan;
}

/// Passes for the digits that vary. Stops, from the top, at the first digit that leaves short runs of ties, if that
/// saves more than the one pass that sorting those runs costs.
template <int Bits>
SortPlan<Bits> plan_from_survey(BitRange bits, std::size_t count, const KeySurvey<Bits>& survey) {
  SortPlan<Bits> plan;
  const double samples = sample_size(count);
  int skipped = 0;
  for (int shift = bits.begin, digit = 0; shift < bits.end; shift += radix_bits, ++digit) {
    if (!survey.varying.any(shift, radix_bits)) continue;
    const double tie_chance = 2 * static_cast<double>(survey.tied_pairs[digit]) / (samples * (samples - 1));
    if (plan.passes >= 2 && tie_chance * static_cast<double>(count) <= max_mean_ties) skipped = plan.passes;
    plan.shifts[plan.passes++] = shift;
  }
  plan.leaves_ties = skipped > 0;
  plan.passes -= skipped;
  for (int pass = 0; pass < plan.passes; ++pass) plan.shifts[pass] = plan.shifts[pass + skipped];
  return plan;
}

}  // namespace coset::detail::gpu

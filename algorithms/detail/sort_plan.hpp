// Which passes a sort on a GPU makes. The numbers were chosen on an H100, and change no result.
#pragma once

#include <coset/algorithms/detail/key_order.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// Passes stop where the run of ties that a key is in has at most this length, on average.
inline constexpr int max_mean_ties = 32;

inline constexpr int passes_per_count = 8;

/// The passes whose digits one read of the keys counts, in the CUDA sort.
struct CountedPasses {
  int shifts[passes_per_count] = {};
  int passes = 0;
  bool copies = false;  ///< whether the rows are also copied to the spare buffer

  bool operator==(const CountedPasses&) const = default;
};

/// What the device found out about the keys. Digit d is the 8 bits from 8 * d above the start of the bit range.
template <int Bits>
struct KeySurvey {
  static constexpr int max_digits = (Bits + radix_bits - 1) / radix_bits;

  /// The bits that vary in the sample, and later those that vary in all keys if they are read.
  VaryingBits<(Bits + 63) / 64> varying;

  /// For each digit that the passes could stop at, the pairs of samples that agree in it and in all above it.
  std::uint64_t tied_pairs[max_digits] = {};

  /// All keys are read to confirm the sample. On CUDA that read also counts the digits that the sample asks for.
  bool reads_keys = false;
  CountedPasses counted;
};

/// A power of two near 4 * sqrt(count). Keys in runs of L ties then give 8 L tied pairs or so, whatever the count.
COSET_INLINE int sample_size(std::size_t count) {
  int half_bits = 6;
  while (half_bits < 18 && count >> (2 * half_bits + 1) != 0) ++half_bits;
  return 4 << half_bits;
}

/// Whether the passes could stop at this digit, for some keys: two digits lie below it, and it and those above it have
/// enough values.
COSET_INLINE bool could_stop_at(int digit, BitRange bits, std::size_t count) {
  const int top_bits = bits.end - bits.begin - digit * radix_bits;
  return digit >= 2 && (top_bits >= 64 || count >> top_bits <= max_mean_ties);
}

template <int Bits>
struct SortPlan {
  int shifts[KeySurvey<Bits>::max_digits] = {};  ///< where the digit of each pass starts, from the lowest up
  int passes = 0;

  /// Whether the passes leave out low digits, so that runs of ties remain to be sorted.
  bool leaves_ties = false;

  [[nodiscard]] COSET_INLINE int steps() const { return passes + (leaves_ties ? 1 : 0); }

  /// Every step changes buffers, and the last must write the output. In place, an odd number must start from a copy.
  [[nodiscard]] COSET_INLINE bool starts_from_copy(bool in_place) const { return in_place && steps() % 2 == 1; }

  /// What the read that starts at pass `first` must do.
  [[nodiscard]] COSET_INLINE CountedPasses counted_from(int first, bool in_place) const {
    CountedPasses counted;
    counted.passes = lesser(passes - first, int{passes_per_count});
    counted.copies = first == 0 && starts_from_copy(in_place);
    for (int pass = 0; pass < counted.passes; ++pass) counted.shifts[pass] = shifts[first + pass];
    return counted;
  }
};

/// Plans a pass for every digit.
template <int Bits>
SortPlan<Bits> plan_all_digits(BitRange bits) {
  SortPlan<Bits> plan;
  for (int shift = bits.begin; shift < bits.end; shift += radix_bits) plan.shifts[plan.passes++] = shift;
  return plan;
}

/// Plans passes for the digits that vary. Leaves out the low digits if those above them leave only short runs of ties,
/// and if that saves more than the one pass that sorting those runs costs.
template <int Bits>
COSET_INLINE SortPlan<Bits> plan_from_survey(BitRange bits, std::size_t count, const KeySurvey<Bits>& survey) {
  SortPlan<Bits> plan;
  const double samples = sample_size(count);
  int skipped = 0;
  for (int shift = bits.begin, digit = 0; shift < bits.end && digit < survey.max_digits; shift += radix_bits, ++digit) {
    if (!survey.varying.any(shift, radix_bits)) continue;
    const double tie_chance = 2 * static_cast<double>(survey.tied_pairs[digit]) / (samples * (samples - 1));
    const bool short_runs =
        could_stop_at(digit, bits, count) && tie_chance * static_cast<double>(count) <= max_mean_ties;
    if (plan.passes >= 2 && short_runs) skipped = plan.passes;
    plan.shifts[plan.passes++] = shift;
  }
  plan.leaves_ties = skipped > 0;
  plan.passes -= skipped;
  for (int pass = 0; pass < plan.passes; ++pass) plan.shifts[pass] = plan.shifts[pass + skipped];
  return plan;
}

}  // namespace coset::detail

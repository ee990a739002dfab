#include <coset/simulation/distributed/select/shared_selection.hpp>

#include <algorithm>

namespace coset::detail {

Priority find_shared_priority(const Ranks& ranks, RowPort& port, std::uint64_t above, std::span<const Word> tie_hash,
                              bool is_rough) {
  PriorityDigit digit;
  for (int digits = 1;; ++digits) {
    BucketCounts counts = port.count(digit, tie_hash);
    ranks.add(counts);
    Word value = PriorityDigit::values - 1;
    for (; value > 0 && counts[value] <= above; --value) above -= counts[value];

    // The last digit of a word overlaps the one before, and agrees with it there.
    (digit.is_of_tie ? digit.known.tie : digit.known.magnitude) |= value << digit.shift;
    (digit.is_of_tie ? digit.known_bits.tie : digit.known_bits.magnitude) = ~Word{0} << digit.shift;
    if ((digits > 1 && (above == 0 || is_rough)) || digit.known_bits.tie == ~Word{0}) break;
    digit.is_of_tie = digit.is_of_tie || digit.shift == 0;
    digit.shift = std::max(0, (digit.shift == 0 ? 64 : digit.shift) - PriorityDigit::bits);
  }
  return {digit.known.tie | ~digit.known_bits.tie, digit.known.magnitude | ~digit.known_bits.magnitude};
}

}  // namespace coset::detail

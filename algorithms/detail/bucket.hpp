// One step of a radix select.
#pragma once

#include <coset/algorithms/team_scan.hpp>

namespace coset::detail {

/// The candidates that share a digit.
template <class Count>
struct Bucket {
  Count digit;
  Count before;  ///< candidates with a smaller digit
  Count size;
};

/// Calls `found(bucket)` on one thread, for the bucket that holds the `wanted`-th candidate, counting from 1.
/// `scratch` is for a scan of `Count`. Does not end with a barrier.
template <class Team, class Count, class Found>
COSET_INLINE void find_bucket(const Team& team, void* scratch, const Count* sizes, int buckets, Count wanted,
                              const Found& found) {
  const int share = divide_up(buckets, team.team_size());
  const int first = team.team_rank() * share;
  const int last = lesser(first + share, buckets);
  Count before[1] = {0};
  for (int digit = first; digit < last; ++digit) before[0] += sizes[digit];
  team_exclusive_scan(team, scratch, before, 0);
  for (int digit = first; digit < last && before[0] < wanted; ++digit) {
    if (wanted <= before[0] + sizes[digit]) found(Bucket<Count>{static_cast<Count>(digit), before[0], sizes[digit]});
    before[0] += sizes[digit];
  }
}

}  // namespace coset::detail

// One step of a radix select: finds the digit of the k-th key, among the keys that are still candidates for it.
#pragma once

#include <coset/algorithms/team_reduce.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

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

/// Finds a bucket without atomics: the sizes of four buckets are the four 16-bit fields of one sum.
struct TileSelect {
  static constexpr int digit_bits = 2;

  template <class Team>
  COSET_INLINE static constexpr std::size_t scratch_bytes(int team_size) {
    return team_reduce_scratch_bytes<Team, std::uint64_t>(team_size);
  }

  /// The bucket of the `wanted`-th candidate. An item that is no candidate has a negative digit.
  template <class Team, int N>
  COSET_INLINE static Bucket<int> find(const Team& team, void* scratch, const int (&digits)[N], int wanted) {
    std::uint64_t own[1] = {0};
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      if (digits[i] >= 0) own[0] += std::uint64_t{1} << (16 * digits[i]);
    }
    std::uint64_t sizes = team_reduce(team, scratch, own);
    Bucket<int> bucket{0, 0, static_cast<int>(sizes & 0xffff)};
    while (bucket.before + bucket.size < wanted) {
      sizes >>= 16;
      bucket = {bucket.digit + 1, bucket.before + bucket.size, static_cast<int>(sizes & 0xffff)};
    }
    return bucket;
  }
};

}  // namespace coset::detail::portable

#pragma once

#include <coset/algorithms/detail/bucket.hpp>
#include <coset/algorithms/team_reduce.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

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

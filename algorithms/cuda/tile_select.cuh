// One step of the top-k of a tile on CUDA.
#pragma once

#include <coset/algorithms/portable/find_bucket.hpp>

#include <cstddef>

namespace coset::detail::gpu {

/// Finds a bucket from a histogram in shared memory, which the warps scan.
struct TileSelect {
  static constexpr int digit_bits = radix_bits;

  struct Shared {
    int sizes[radix];
    portable::Bucket<int> bucket;
  };

  template <class Team>
  COSET_INLINE static constexpr std::size_t scratch_bytes(int team_size) {
    return scratch_bytes_for<Shared>(1) + team_scan_scratch_bytes<Team, int>(team_size);
  }

  /// The bucket of the `wanted`-th candidate. An item that is no candidate has a negative digit.
  template <class Team, int N>
  COSET_INLINE static portable::Bucket<int> find(const Team& team, void* scratch,
                                                 [[maybe_unused]] const int (&digits)[N], int wanted) {
    Shared* const shared = scratch_array<Shared>(scratch);
    for (int digit = team.team_rank(); digit < radix; digit += team.team_size()) shared->sizes[digit] = 0;
    team.team_barrier();
#ifdef __CUDA_ARCH__
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      if (digits[i] >= 0) atomicAdd(shared->sizes + digits[i], 1);
    }
#endif
    team.team_barrier();
    portable::find_bucket(team, scratch_array<char>(scratch, scratch_bytes_for<Shared>(1)), shared->sizes, radix,
                          wanted, [shared](portable::Bucket<int> bucket) { shared->bucket = bucket; });
    team.team_barrier();
    const portable::Bucket<int> bucket = shared->bucket;
    team.team_barrier();
    return bucket;
  }
};

}  // namespace coset::detail::gpu

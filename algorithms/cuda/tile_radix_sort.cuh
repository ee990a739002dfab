// The radix sort of a tile on CUDA, eight bits at a time.
//
// A warp holds its items striped, so that votes among its lanes rank 32 neighbours at once, and shares one set of
// counters. A scan of the counters, digit by digit and within a digit warp by warp, turns them into ranks.
#pragma once

#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/exchange.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>

namespace coset::detail::gpu {

COSET_INLINE constexpr std::size_t warp_counter_bytes(int team_size) {
  return scratch_bytes_for<unsigned>(divide_up(team_size, warp_size) * radix);
}

template <class Team>
COSET_INLINE constexpr std::size_t rank_scratch_bytes(int team_size) {
  return warp_counter_bytes(team_size) + team_scan_scratch_bytes<Team, unsigned>(team_size);
}

/// Turns each warp's count of each digit into the rank of its first such item.
template <class Team>
__device__ __forceinline__ void scan_warp_counters(const Team& team, void* scratch) {
  unsigned* const counters = scratch_array<unsigned>(scratch);
  const int end = warps_of(team.team_size()) * radix;
  const int share = team.team_size() >= radix ? 1 : divide_up(radix, team.team_size());
  const int first = team.team_rank() * share;
  const int last = lesser(first + share, radix);
  unsigned place[1] = {0};
#pragma unroll 1
  for (int digit = first; digit < last; ++digit) {
#pragma unroll 4
    for (int i = digit; i < end; i += radix) place[0] += counters[i];
  }
  team_exclusive_scan(team, scratch_array<char>(scratch, warp_counter_bytes(team.team_size())), place, 0);
#pragma unroll 1
  for (int digit = first; digit < last; ++digit) {
#pragma unroll 4
    for (int i = digit; i < end; i += radix) {
      const unsigned count = counters[i];
      counters[i] = place[0];
      place[0] += count;
    }
  }
}

template <class Team, class Key, class Value, int N, class Order>
__device__ __forceinline__ void radix_sort_tile(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                                                const Order& order, Tile<N> tile) {
  if (order.begin >= order.end) return;
  const int lane = lane_of(team.team_rank());
  const int warp = warp_of(team.team_rank());
  const int lanes = lesser(warp_size, team.team_size() - warp * warp_size);
  const unsigned present = all_lanes >> (warp_size - lanes);
  unsigned* const counters = scratch_array<unsigned>(scratch) + warp * radix;
  const Arrangement by_warp{warp * warp_size * N + lane, lanes};
  exchange(team, scratch, keys, blocked<N>(team), by_warp);
  exchange(team, scratch, values, blocked<N>(team), by_warp);

  for (int shift = order.begin; shift < order.end; shift += radix_bits) {
    const int width = lesser(order.end - shift, radix_bits);
#pragma unroll 4
    for (int pair = lane; pair < radix / 2; pair += lanes) reinterpret_cast<uint2*>(counters)[pair] = {0, 0};
    __syncwarp();
    unsigned digits[N];
    int ranks[N];
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      // Items that are not valid get the last digit, so they stay put.
      digits[i] = tile.holds(by_warp[i]) ? order.digit(keys[i], shift, width) : radix - 1;
      ranks[i] = static_cast<int>(claim_place<radix_bits>(counters, digits[i], lane, present));
    }
    __syncthreads();
    scan_warp_counters(team, scratch);
    __syncthreads();
    COSET_UNROLL
    for (int i = 0; i < N; ++i) ranks[i] += static_cast<int>(counters[digits[i]]);
    __syncthreads();
    const Arrangement next = shift + radix_bits < order.end ? by_warp : blocked<N>(team);
    exchange(team, scratch, keys, ranks, next);
    exchange(team, scratch, values, ranks, next);
  }
}

}  // namespace coset::detail::gpu

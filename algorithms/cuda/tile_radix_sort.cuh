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

/// Counter `digit * warps + warp` counts that warp's items with that digit. A thread of a whole warp scans this many.
inline constexpr int counter_group = radix / warp_size;

/// A slot is left out after every 32 counters, or those of one warp would meet in a few banks.
COSET_INLINE constexpr unsigned counter_slot(unsigned counter) { return counter + counter / warp_size; }

COSET_INLINE constexpr std::size_t warp_counter_bytes(int team_size) {
  return scratch_bytes_for<unsigned>(static_cast<int>(counter_slot(divide_up(team_size, warp_size) * radix)));
}

COSET_INLINE constexpr std::size_t rank_scratch_bytes(int team_size) {
  return warp_counter_bytes(team_size) + scratch_bytes_for<unsigned>(divide_up(team_size, warp_size));
}

template <class Team>
__device__ __forceinline__ void clear_warp_counters(const Team& team, unsigned* counters) {
  const int groups = warps_of(team.team_size()) * warp_size;
  COSET_NO_UNROLL
  for (int group = team.team_rank(); group < groups; group += team.team_size()) {
    COSET_UNROLL
    for (int i = 0; i < counter_group; ++i) counters[counter_slot(group * counter_group) + i] = 0;
  }
}

/// Turns each count into the rank of the first item counted. A team of whole warps takes one turn.
template <class Team>
__device__ __forceinline__ void scan_warp_counters(const Team& team, void* scratch) {
  const int groups = warps_of(team.team_size()) * warp_size;
  unsigned* const slots = scratch_array<unsigned>(scratch, warp_counter_bytes(team.team_size()));
  unsigned earlier = 0;
  COSET_NO_UNROLL
  for (int first = 0; first < groups; first += team.team_size()) {
    const int group = first + team.team_rank();
    unsigned* const own = scratch_array<unsigned>(scratch) + counter_slot(group * counter_group);
    unsigned counts[counter_group];
    COSET_UNROLL
    for (int i = 0; i < counter_group; ++i) counts[i] = group < groups ? own[i] : 0;
    const unsigned own_total = fold_items(counts, counter_group, Sum());
    const ThreadScan<unsigned> scan = scan_by_warps(slots, own_total, Sum(), team.team_rank(), team.team_size());
    scan_items<false>(counts, counter_group, combine_if(team.team_rank() > 0, scan.before, earlier, Sum()), Sum());
    earlier += scan.total;
    COSET_UNROLL
    for (int i = 0; i < counter_group; ++i) {
      if (group < groups) own[i] = counts[i];
    }
  }
}

template <class Team, class Key, class Value, int N, class Order>
__device__ __forceinline__ void radix_sort_tile(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                                                const Order& order, Tile<N> tile) {
  if (order.begin >= order.end) return;
  const int lane = lane_of(team.team_rank());
  const int warp = warp_of(team.team_rank());
  const int warps = warps_of(team.team_size());
  const int lanes = lesser(warp_size, team.team_size() - warp * warp_size);
  const unsigned present = all_lanes >> (warp_size - lanes);
  unsigned* const counters = scratch_array<unsigned>(scratch);
  const Arrangement by_warp{warp * warp_size * N + lane, lanes};
  exchange_rows(team, scratch, keys, values, blocked<N>(team), by_warp);

  for (int shift = order.begin; shift < order.end; shift += radix_bits) {
    const int width = lesser(order.end - shift, radix_bits);
    clear_warp_counters(team, counters);
    __syncthreads();
    unsigned slots[N];
    int ranks[N];
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      // Items that are not valid get the last digit, so they stay put.
      const unsigned digit = tile.holds(by_warp[i]) ? order.digit(keys[i], shift, width) : radix - 1;
      slots[i] = counter_slot(digit * warps + warp);
      ranks[i] = static_cast<int>(claim_place(counters + slots[i], digit, lane, present));
    }
    __syncthreads();
    scan_warp_counters(team, scratch);
    __syncthreads();
    COSET_UNROLL
    for (int i = 0; i < N; ++i) ranks[i] += static_cast<int>(counters[slots[i]]);
    __syncthreads();
    const Arrangement next = shift + radix_bits < order.end ? by_warp : blocked<N>(team);
    exchange_rows(team, scratch, keys, values, ranks, next);
  }
}

}  // namespace coset::detail::gpu

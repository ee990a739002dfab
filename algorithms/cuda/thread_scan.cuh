// Scan and reduce of one value for each thread of a CUDA block: shuffles within a warp, and one slot for each warp.
#pragma once

#include <coset/algorithms/cuda/warp.cuh>

#include <type_traits>

namespace coset::detail::gpu {

/// Whether one instruction applies `Op` across a warp.
template <class T, class Op>
inline constexpr bool has_warp_sum =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    std::is_same_v<Op, Sum> && (std::is_same_v<T, unsigned> || std::is_same_v<T, int>);
#else
    false;
#endif

/// Scans the values of the first `threads` threads, of which there is at least one.
template <class Team, class T, class Op>
__device__ __forceinline__ ThreadScan<T> scan_threads(const Team& team, T* slots, T value, const Op& op, int threads) {
  const int rank = team.team_rank();
  const int lane = lane_of(rank);
  const int warp = warp_of(rank);
  const int warps = warps_of(threads);
  const bool active = threads == team.team_size() || rank < threads;
  const T own = value;
  COSET_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (lane >= distance && active) value = op(earlier, value);
  }
  if (active && (lane == warp_size - 1 || rank == threads - 1)) slots[warp] = value;
  __syncthreads();

  ThreadScan<T> scan{value, value};
  if constexpr (has_warp_sum<T, Op>) {
    if (lane_of(team.team_size()) == 0) {  // Every warp has a lane for each slot.
      const T slot = lane < warps ? slots[lane] : 0;
      scan = {__reduce_add_sync(all_lanes, lane < warp ? slot : 0) + (value - own), __reduce_add_sync(all_lanes, slot)};
      __syncthreads();
      return scan;
    }
  }
  scan = {shuffle_up(value, 1), slots[0]};
  T earlier_warps = scan.total;
  for (int other = 1; other < warps; ++other) {
    if (other == warp) earlier_warps = scan.total;
    scan.total = op(scan.total, slots[other]);
  }
  if (warp > 0 && active) scan.before = lane == 0 ? earlier_warps : op(earlier_warps, scan.before);
  __syncthreads();
  return scan;
}

template <class Team, class T, class Op>
__device__ __forceinline__ T reduce_threads(const Team& team, T* slots, T value, const Op& op, int threads) {
  const int rank = team.team_rank();
  const int lane = lane_of(rank);
  const int warps = warps_of(threads);
  if constexpr (has_warp_sum<T, Op>) {
    if (lane_of(team.team_size()) == 0) {  // Every warp has a lane for each slot.
      value = __reduce_add_sync(all_lanes, rank < threads ? value : 0);
      if (lane == 0) slots[warp_of(rank)] = value;
      __syncthreads();
      value = __reduce_add_sync(all_lanes, lane < warps ? slots[lane] : 0);
      __syncthreads();
      return value;
    }
  }
  const int later_lanes = lesser(warp_size - 1 - lane, threads - 1 - rank);
  COSET_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T later = shuffle_down(value, distance);
    if (distance <= later_lanes) value = op(value, later);
  }
  if (lane == 0) slots[warp_of(rank)] = value;
  __syncthreads();
  if (rank == 0) {
    for (int other = 1; other < warps; ++other) value = op(value, slots[other]);
    slots[0] = value;
  }
  __syncthreads();
  value = slots[0];
  __syncthreads();
  return value;
}

}  // namespace coset::detail::gpu

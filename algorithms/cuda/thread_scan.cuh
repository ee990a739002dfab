// Scan and reduce of one value for each thread of a CUDA block. Only the first `threads` threads hold one, and there
// is at least one. Each function ends with a barrier.
//
// Raking takes the fewest instructions: every thread stores its value, and the first warp alone does the work. For
// large records or teams that would take too much scratch. Then every warp scans its own values by shuffles, and the
// first scans the warps' totals.
#pragma once

#include <coset/algorithms/cuda/scan_layout.hpp>
#include <coset/algorithms/cuda/warp.cuh>

#include <type_traits>

namespace coset::detail::gpu {

__device__ __forceinline__ bool can_rake(int threads) {
  return threads > warp_size && threads <= max_raked_threads && threads % raked_items == 0;
}

template <class Team>
inline constexpr bool is_sized_team = requires { typename std::integral_constant<int, Team::team_size()>; };

/// One thread's part in raking.
template <class T, class Op>
class Rake {
 public:
  __device__ Rake(void* scratch, const Op& op, int rank, int threads, bool active)
      : slots_(scratch_array<RakedSlot<T>>(scratch)),
        op_(op),
        rank_(static_cast<unsigned>(rank)),
        lanes_(threads / raked_items),
        active_(active) {}

  __device__ __forceinline__ ThreadScan<T> scan(const T& value) const {
    T& own = share(value);
    if (rank_ < warp_size) scan_slots();
    __syncthreads();
    const ThreadScan<T> scan{own, total()};
    __syncthreads();
    return scan;
  }

  __device__ __forceinline__ T reduce(const T& value) const {
    share(value);
    if (rank_ < warp_size) {
      Items items;
      const T all = reduce_lanes(load_and_fold(items), op_, rank_, lanes_);
      if (rank_ == 0) total() = all;
    }
    __syncthreads();
    const T all = total();
    __syncthreads();
    return all;
  }

 private:
  using Items = Uninitialized<T, raked_items>;

  __device__ T& slot(unsigned index) const {
    return *static_cast<T*>(__builtin_assume_aligned(slots_ + index, alignof(RakedSlot<T>)));
  }

  __device__ T& total() const { return slot(raked_items); }
  __device__ T& raked(int item) const { return slot(rank_ * (raked_items + 1) + item); }

  /// A lane without values may add up whatever its slots hold, if the operator cannot tell.
  __device__ bool computes() const { return is_plain_sum<T, Op> || rank_ < lanes_; }

  __device__ __forceinline__ T& share(const T& value) const {
    T& own = slot(active_ ? rank_ + rank_ / raked_items : 0);
    if (active_) own = value;
    __syncthreads();
    return own;
  }

  __device__ __forceinline__ T load_and_fold(Items& own) const {
    COSET_UNROLL
    for (int i = 0; i < raked_items; ++i) own.items[i] = raked(i);
    return computes() ? fold_items(own.items, raked_items, op_) : own.items[0];
  }

  /// Replaces each value by those before it, combined.
  __device__ __forceinline__ void scan_slots() const {
    Items own;
    const T folded = load_and_fold(own);
    const T through = scan_lanes(folded, op_, rank_, is_plain_sum<T, Op> ? warp_size : lanes_);
    if (rank_ == lanes_ - 1) total() = through;
    T before = through;
    if constexpr (is_integer_sum<T, Op>) {
      before -= folded;
    } else {
      before = shuffle_up(through, 1);
    }
    if (!computes()) return;
    raked(0) = before;
    T running = combine_if(is_integer_sum<T, Op> || rank_ > 0, before, own.items[0], op_);
    COSET_UNROLL
    for (int i = 1; i < raked_items; ++i) {
      raked(i) = running;
      if (i + 1 < raked_items) running = op_(running, own.items[i]);
    }
  }

  RakedSlot<T>* slots_;
  const Op& op_;
  unsigned rank_;
  unsigned lanes_;
  bool active_;
};

/// Needs one slot for each warp, and fewer registers than raking does.
template <class T, class Op>
__device__ __forceinline__ ThreadScan<T> scan_by_warps(T* slots, T value, const Op& op, int rank, int threads) {
  const int lane = lane_of(rank);
  const int warp = warp_of(rank);
  const int warps = warps_of(threads);
  const bool active = rank < threads;
  value = scan_lanes(value, op, lane, threads - warp * warp_size);
  if (active && (lane == warp_size - 1 || rank == threads - 1)) slots[warp] = value;
  __syncthreads();
  if (warp == 0 && warps > 1) {
    const T total = scan_lanes(lane < warps ? slots[lane] : value, op, lane, warps);
    if (lane < warps) slots[lane] = total;
  }
  __syncthreads();
  ThreadScan<T> scan{shuffle_up(value, 1), slots[warps - 1]};
  if (warp > 0 && active) scan.before = lane == 0 ? slots[warp - 1] : op(slots[warp - 1], scan.before);
  __syncthreads();
  return scan;
}

template <class T, class Op>
__device__ __forceinline__ T reduce_by_warps(T* slots, T value, const Op& op, int rank, int threads) {
  const int lane = lane_of(rank);
  const int warp = warp_of(rank);
  const int warps = warps_of(threads);
  value = reduce_lanes(value, op, lane, threads - warp * warp_size);
  if (lane == 0 && rank < threads) slots[warp] = value;
  __syncthreads();
  if (warp == 0 && warps > 1) {
    value = reduce_lanes(lane < warps ? slots[lane] : value, op, lane, warps);
    if (lane == 0) slots[0] = value;
  }
  __syncthreads();
  value = slots[0];
  __syncthreads();
  return value;
}

template <class Team, class T, class Op>
__device__ __forceinline__ ThreadScan<T> scan_threads(const Team& team, void* scratch, const T& value, const Op& op,
                                                      int threads) {
  const int rank = team.team_rank();
  if constexpr (is_raked<T>) {
    if (can_rake(threads))
      return Rake<T, Op>(scratch, op, rank, threads, threads == team.team_size() || rank < threads).scan(value);
  }
  return scan_by_warps(scratch_array<T>(scratch), value, op, rank, threads);
}

template <class Team, class T, class Op>
__device__ __forceinline__ T reduce_threads(const Team& team, void* scratch, const T& value, const Op& op,
                                            int threads) {
  const int rank = team.team_rank();
  if constexpr (!is_sized_team<Team>) {
    // nvcc would repeat Kokkos's arithmetic for this address in each branch, which takes as long as a small reduce.
    scratch = __cvta_shared_to_generic(untraced(static_cast<unsigned>(__cvta_generic_to_shared(scratch))));
  }
  if constexpr (is_raked<T>) {
    if (__builtin_expect(can_rake(threads), 1))
      return Rake<T, Op>(scratch, op, rank, threads, threads == team.team_size() || rank < threads).reduce(value);
  }
  return reduce_by_warps(scratch_array<T>(scratch), value, op, rank, threads);
}

}  // namespace coset::detail::gpu

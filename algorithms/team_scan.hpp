// Scans of a tile of records. team.hpp says what a team, a tile, `scratch` and `valid` are.
//
// `op(a, b)` must be associative. It need not commute and needs no identity. Each scan returns the aggregate, which is
// the valid items combined, to every thread. With no valid item nothing is called, and the aggregate is unspecified.
#pragma once

#include <coset/algorithms/cuda/scan_layout.hpp>
#include <coset/algorithms/portable/thread_scan.hpp>
#include <coset/algorithms/team.hpp>
#ifdef __CUDACC__
#include <coset/algorithms/cuda/thread_scan.cuh>
#endif

#include <cstddef>
#include <type_traits>

namespace coset {

/// The scratch that any scan of records `T` needs, however many each thread holds.
template <class Team, class T>
COSET_INLINE constexpr std::size_t team_scan_scratch_bytes(int team_size) {
  // Scratch that is sized for another kind of team also serves on CUDA.
  const std::size_t cuda = detail::gpu::scan_scratch_bytes<T>(team_size);
  if (detail::is_cuda_team<Team>) return cuda;
  return detail::greater(cuda, detail::scratch_bytes_for<T>(detail::portable::scan_slots(team_size)));
}

namespace detail {

/// Scans the threads' totals of a tile that is not empty.
template <class Team, class T, int N, class Op>
COSET_INLINE ThreadScan<T> scan_totals(const Team& team, void* scratch, const T (&items)[N], const Op& op,
                                       Tile<N> tile) {
  static_assert(std::is_trivially_copyable_v<T>);
  const T total = fold_items(items, tile.mine, op);
#ifdef __CUDA_ARCH__
  if constexpr (is_cuda_team<Team>) {
    return gpu::scan_threads(team, scratch, total, op, tile.threads);
  } else
#endif
  {
    return portable::scan_threads(team, scratch_array<T>(scratch), total, op, tile.threads);
  }
}

/// Scans the first `count` of a thread's items, onward from `running`.
template <bool Inclusive, class T, int N, class Op>
COSET_INLINE void scan_items(T (&items)[N], int count, T running, const Op& op) {
  COSET_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i >= count) continue;
    const T next = op(running, items[i]);
    items[i] = Inclusive ? next : running;
    running = next;
  }
}

/// Scans a thread's items, given what comes before the tile and the scan of the threads' totals.
template <bool Inclusive, class Team, class T, int N, class Op>
COSET_INLINE void scan_items_after(const Team& team, T (&items)[N], Tile<N> tile, const T& prefix,
                                   const ThreadScan<T>& scan, const Op& op) {
  if (tile.mine > 0)
    scan_items<Inclusive, T>(items, tile.mine, team.team_rank() == 0 ? prefix : op(prefix, scan.before), op);
}

template <bool Inclusive, class Team, class T, int N, class Prefix, class Op>
COSET_INLINE T scan_with_prefix(const Team& team, void* scratch, T (&items)[N], Prefix& prefix, const Op& op,
                                int valid) {
  if (valid <= 0) return items[0];
  const Tile<N> tile(team, valid);
  const ThreadScan<T> scan = scan_totals(team, scratch, items, op, tile);
  T* const shared = scratch_array<T>(scratch);
  if (team.team_rank() == 0) *shared = prefix(scan.total);
  barrier(team);
  scan_items_after<Inclusive>(team, items, tile, *shared, scan, op);
  barrier(team);
  return scan.total;
}

}  // namespace detail

/// Replaces each item by all items up to and including it, combined.
template <class Team, class T, int N, class Op = Sum>
COSET_INLINE T team_inclusive_scan(const Team& team, void* scratch, T (&items)[N], const Op& op = {},
                                   int valid = whole_tile) {
  if (valid <= 0) return items[0];
  const detail::Tile<N> tile(team, valid);
  const detail::ThreadScan<T> scan = detail::scan_totals(team, scratch, items, op, tile);
  items[0] = detail::combine_if(team.team_rank() > 0 && tile.mine > 0, scan.before, items[0], op);
  COSET_UNROLL
  for (int i = 1; i < N; ++i) {
    if (i < tile.mine) items[i] = op(items[i - 1], items[i]);
  }
  return scan.total;
}

/// Replaces each item by `initial` and all items before it, combined. The aggregate leaves `initial` out.
template <class Team, class T, int N, class Op = Sum>
COSET_INLINE T team_exclusive_scan(const Team& team, void* scratch, T (&items)[N],
                                   const std::type_identity_t<T> initial, const Op& op = {}, int valid = whole_tile) {
  if (valid <= 0) return items[0];
  const detail::Tile<N> tile(team, valid);
  const detail::ThreadScan<T> scan = detail::scan_totals(team, scratch, items, op, tile);
  detail::scan_items_after<false>(team, items, tile, initial, scan, op);
  return scan.total;
}

/// An inclusive scan that goes on from earlier tiles. Thread 0 alone calls `prefix(aggregate)`, once, and what that
/// returns is combined in front of every item. `prefix` may keep state, such as a running total.
template <class Team, class T, int N, class Prefix, class Op = Sum>
COSET_INLINE T team_inclusive_scan_with_prefix(const Team& team, void* scratch, T (&items)[N], Prefix&& prefix,
                                               const Op& op = {}, int valid = whole_tile) {
  return detail::scan_with_prefix<true>(team, scratch, items, prefix, op, valid);
}

/// An exclusive scan whose initial value is `prefix(aggregate)`, which thread 0 alone calls, once.
template <class Team, class T, int N, class Prefix, class Op = Sum>
COSET_INLINE T team_exclusive_scan_with_prefix(const Team& team, void* scratch, T (&items)[N], Prefix&& prefix,
                                               const Op& op = {}, int valid = whole_tile) {
  return detail::scan_with_prefix<false>(team, scratch, items, prefix, op, valid);
}

}  // namespace coset

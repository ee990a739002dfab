// Scan and reduce of one value for each thread, with scratch and barriers alone.
//
// The values form groups of 16. One thread walks each group, then one thread walks the groups' totals.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

namespace coset::detail::portable {

inline constexpr int scan_group = 16;

/// A group takes one more slot than it has values. The spare one is for its total, and keeps groups in different banks.
inline constexpr int scan_group_slots = scan_group + 1;

COSET_INLINE constexpr int scan_slot(int thread) { return thread + static_cast<int>(unsigned(thread) / scan_group); }
COSET_INLINE constexpr int total_slot(int group) { return group * scan_group_slots + scan_group; }
COSET_INLINE constexpr int scan_slots(int team_size) { return divide_up(team_size, scan_group) * scan_group_slots; }

/// Leaves in each thread's slot the scan within its group, and in each group's total slot the scan over the groups.
template <class Team, class T, class Op>
COSET_INLINE void scan_groups(const Team& team, T* slots, const T& value, const Op& op, int threads) {
  const int rank = team.team_rank();
  const int groups = divide_up(threads, scan_group);
  if (rank < threads) slots[scan_slot(rank)] = value;
  team.team_barrier();
  if (rank < groups) {
    T* const group = slots + rank * scan_group_slots;
    const int size = threads % scan_group == 0 ? scan_group : lesser(scan_group, threads - rank * scan_group);
    T running = group[0];
    for (int i = 1; i < size; ++i) group[i] = running = op(running, group[i]);
    group[scan_group] = running;
  }
  team.team_barrier();
  if (groups == 1) return;
  if (rank == 0) {
    T running = slots[total_slot(0)];
    for (int group = 1; group < groups; ++group) {
      slots[total_slot(group)] = running = op(running, slots[total_slot(group)]);
    }
  }
  team.team_barrier();
}

/// Scans the values of the first `threads` threads, of which there is at least one.
template <class Team, class T, class Op>
COSET_INLINE ThreadScan<T> scan_threads(const Team& team, T* slots, const T& value, const Op& op, int threads) {
  if (team.team_size() == 1) return {value, value};
  scan_groups(team, slots, value, op, threads);
  const int rank = team.team_rank();
  ThreadScan<T> scan{value, slots[total_slot((threads - 1) / scan_group)]};
  if (rank > 0 && rank < threads) {
    const int group = (rank - 1) / scan_group;
    scan.before = slots[scan_slot(rank - 1)];
    if (group > 0) scan.before = op(slots[total_slot(group - 1)], scan.before);
  }
  team.team_barrier();
  return scan;
}

template <class Team, class T, class Op>
COSET_INLINE T reduce_threads(const Team& team, T* slots, const T& value, const Op& op, int threads) {
  if (team.team_size() == 1) return value;
  scan_groups(team, slots, value, op, threads);
  const T total = slots[total_slot((threads - 1) / scan_group)];
  team.team_barrier();
  return total;
}

}  // namespace coset::detail::portable

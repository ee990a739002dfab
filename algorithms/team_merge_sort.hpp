// The stable merge sort of a tile. team.hpp says what a team, a tile, `scratch` and `valid` are.
//
// Each thread sorts its own items. Groups of 2, 4, 8, ... threads then merge their halves: a thread finds by bisection
// where its share of the result starts in both, and merges onward from there.
#pragma once

#include <coset/algorithms/detail/exchange.hpp>
#include <coset/algorithms/team.hpp>

#include <cstddef>

namespace coset {

/// The scratch that a merge sort of `N` keys for each thread needs. `Value` is void for keys alone.
template <class Team, class Key, class Value, int N>
COSET_INLINE constexpr std::size_t team_merge_sort_scratch_bytes(int team_size) {
  return detail::exchange_bytes<Key, Value, N>(team_size);
}

namespace detail {

template <class T>
COSET_INLINE void swap_if(bool condition, T& a, T& b) {
  const T first = condition ? b : a;
  b = condition ? a : b;
  a = first;
}

/// An odd-even transposition sort. It swaps only neighbours, so it is stable, and its indices are constants, so the
/// items stay in registers.
template <class Key, class Value, int N, class Compare>
COSET_INLINE void sort_own_items(Key (&keys)[N], Value (&values)[N], int count, const Compare& less) {
  COSET_UNROLL
  for (int round = 0; round < N; ++round) {
    COSET_UNROLL
    for (int i = round % 2; i + 1 < N; i += 2) {
      const bool inverted = i + 1 < count && less(keys[i + 1], keys[i]);
      swap_if(inverted, keys[i], keys[i + 1]);
      if constexpr (has_values<Value>) swap_if(inverted, values[i], values[i + 1]);
    }
  }
}

/// Waits for the aligned group of `threads` threads that this one is in. On CUDA a warp need not wait for the others.
/// That holds only if keys and values divide the scratch among warps alike, which `by_warp` says.
template <class Team>
COSET_INLINE void group_barrier(const Team& team, [[maybe_unused]] int threads, [[maybe_unused]] bool by_warp) {
#ifdef __CUDA_ARCH__
  if (is_cuda_team<Team> && by_warp && threads <= warp_size) return __syncwarp();
#endif
  barrier(team);
}

/// Two sorted runs that lie side by side.
struct MergeRuns {
  int begin;
  int middle;
  int end;
};

/// Where in the first run the merge stands when it has produced everything before `position`.
template <class Keys, class Compare>
COSET_INLINE int merge_path(const Keys& keys, MergeRuns runs, int position, const Compare& less) {
  int low = greater(runs.begin, position - (runs.end - runs.middle));
  int high = lesser(position, runs.middle);
  const int mirror = runs.middle + position - 1;
  while (low < high) {
    const int probe = (low + high) >> 1;
    if (less(keys[mirror - probe], keys[probe])) {
      high = probe;
    } else {
      low = probe + 1;
    }
  }
  return low;
}

/// Produces `count` keys of the merge from `position` on, with the position that each came from.
template <class Key, int N, class Compare>
COSET_INLINE void merge_own_items(const ScratchTile<Key, N>& tile, MergeRuns runs, int position, int count,
                                  Key (&keys)[N], int (&sources)[N], const Compare& less) {
  const int last = runs.end - 1;
  int left = merge_path(tile, runs, position, less);
  int right = runs.middle + position - left;
  Key left_key = tile[lesser(left, last)];
  Key right_key = tile[lesser(right, last)];
  COSET_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i >= count) continue;
    const bool from_right = right <= last && (left >= runs.middle || less(right_key, left_key));
    keys[i] = from_right ? right_key : left_key;
    sources[i] = from_right ? right : left;
    if (i + 1 == N) continue;
    const Key next = tile[lesser(sources[i] + 1, last)];
    if (from_right) {
      right_key = next;
      ++right;
    } else {
      left_key = next;
      ++left;
    }
  }
}

template <class Team, class Key, class Value, int N, class Compare>
COSET_INLINE void merge_sort_tile(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                                  const Compare& less, int valid) {
  constexpr bool by_warp = !has_values<Value> || (sizeof(Key) == sizeof(Value) && alignof(Key) == alignof(Value));
  const Tile<N> tile(team, valid);
  const ScratchTile<Key, N> shared_keys(scratch);
  const int position = team.team_rank() * N;
  sort_own_items(keys, values, tile.mine, less);
  for (int half = 1; half < tile.threads; half *= 2) {
    const int begin = (team.team_rank() & -(2 * half)) * N;
    const MergeRuns runs{begin, lesser(begin + half * N, tile.items), lesser(begin + 2 * half * N, tile.items)};
    int sources[N] = {};
    COSET_UNROLL
    for (int i = 0; i < N; ++i) shared_keys[position + i] = keys[i];
    group_barrier(team, 2 * half, by_warp);
    if (tile.mine > 0) merge_own_items(shared_keys, runs, position, tile.mine, keys, sources, less);
    group_barrier(team, 2 * half, by_warp);
    if constexpr (has_values<Value>) {
      const ScratchTile<Value, N> shared_values(scratch);
      COSET_UNROLL
      for (int i = 0; i < N; ++i) shared_values[position + i] = values[i];
      group_barrier(team, 2 * half, by_warp);
      COSET_UNROLL
      for (int i = 0; i < N; ++i) {
        if (i < tile.mine) values[i] = shared_values[sources[i]];
      }
      group_barrier(team, 2 * half, by_warp);
    }
  }
  if (tile.threads <= warp_size) barrier(team);  // Otherwise the last round ended with one.
}

}  // namespace detail

/// Sorts the valid keys, stably. `less(a, b)` is a strict weak order.
template <class Team, class Key, int N, class Compare = Less>
COSET_INLINE void team_merge_sort(const Team& team, void* scratch, Key (&keys)[N], const Compare& less = {},
                                  int valid = whole_tile) {
  detail::NoValue none[N];
  detail::merge_sort_tile(team, scratch, keys, none, less, valid);
}

/// Sorts the valid keys, stably, and moves `values` with them.
template <class Team, class Key, class Value, int N, class Compare = Less>
COSET_INLINE void team_merge_sort_pairs(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                                        const Compare& less = {}, int valid = whole_tile) {
  detail::merge_sort_tile(team, scratch, keys, values, less, valid);
}

}  // namespace coset

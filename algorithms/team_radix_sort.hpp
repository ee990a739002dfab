// The stable radix sort of a tile. team.hpp says what a team, a tile, `scratch` and `valid` are, and decomposer.hpp how
// keys are ordered. A kernel cannot throw, so a bit range that reaches outside the key is cut to fit.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/detail/key_order.hpp>
#include <coset/algorithms/portable/tile_radix_sort.hpp>
#include <coset/algorithms/sort_options.hpp>
#include <coset/algorithms/team.hpp>
#ifdef __CUDACC__
#include <coset/algorithms/cuda/tile_radix_sort.cuh>
#endif

#include <cstddef>

namespace coset {

/// The scratch that a radix sort of `N` keys for each thread needs. `Value` is void for keys alone.
template <class Team, class Key, class Value, int N>
COSET_INLINE constexpr std::size_t team_radix_sort_scratch_bytes(int team_size) {
  std::size_t ranking = detail::portable::rank_scratch_bytes<Team>(team_size);
#ifdef __CUDACC__
  if (detail::is_cuda_team<Team>) ranking = detail::gpu::rank_scratch_bytes(team_size);
#endif
  return detail::greater(ranking, detail::exchange_bytes<Key, Value, N>(team_size));
}

/// Sorts the valid keys, and moves `values` with them. Stable in both directions.
template <class Team, class Key, class Value, int N, class Decomposer = KeyTraits<Key>>
COSET_INLINE void team_radix_sort_pairs(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                                        SortOptions options = {}, int valid = whole_tile,
                                        const Decomposer& decomposer = {}) {
  static_assert(N <= detail::max_counted_items, "a thread may hold at most 63 keys");
  const detail::KeyOrder<Key, Decomposer> order(decomposer, options.bits, options.descending);
  const detail::Tile<N> tile(team, valid);
#ifdef __CUDA_ARCH__
  if constexpr (detail::is_cuda_team<Team>) {
    detail::gpu::radix_sort_tile(team, scratch, keys, values, order, tile);
  } else
#endif
  {
    detail::portable::radix_sort_tile(team, scratch, keys, values, order, tile);
  }
}

/// Sorts the valid keys. Stable in both directions.
template <class Team, class Key, int N, class Decomposer = KeyTraits<Key>>
COSET_INLINE void team_radix_sort(const Team& team, void* scratch, Key (&keys)[N], SortOptions options = {},
                                  int valid = whole_tile, const Decomposer& decomposer = {}) {
  detail::NoValue none[N];
  team_radix_sort_pairs(team, scratch, keys, none, options, valid, decomposer);
}

}  // namespace coset

// Selects the k largest or smallest keys of a tile. Among equal keys the earliest are taken, and the selection keeps
// its input order. Each function returns the number selected: k, or the number of valid items if that is less.
//
// team.hpp says what a team, a tile, `scratch` and `valid` are, and decomposer.hpp how keys are ordered. A kernel
// cannot throw, so a bit range that reaches outside the key is cut to fit.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/detail/exchange.hpp>
#include <coset/algorithms/detail/key_order.hpp>
#include <coset/algorithms/portable/find_bucket.hpp>
#include <coset/algorithms/sort_options.hpp>
#include <coset/algorithms/team_scan.hpp>
#ifdef __CUDACC__
#include <coset/algorithms/cuda/tile_select.cuh>
#endif

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset {
namespace detail {

#ifdef __CUDACC__
template <class Team>
using TileSelect = std::conditional_t<is_cuda_team<Team>, gpu::TileSelect, portable::TileSelect>;
#else
template <class Team>
using TileSelect = portable::TileSelect;
#endif

/// What is known of an item. A sum of these counts the selected items in its low half and the candidates in its high.
inline constexpr std::uint32_t rejected = 0;
inline constexpr std::uint32_t selected = 1;
inline constexpr std::uint32_t candidate = 1 << 16;

/// Decides on candidates digit by digit from the top, until those left are equal or all wanted. Returns how many of
/// them are wanted. `wanted` is from 1 to `candidates`.
template <class Team, class Key, int N, class Order>
COSET_INLINE int narrow_candidates(const Team& team, void* scratch, const Key (&keys)[N], std::uint32_t (&states)[N],
                                   const Order& order, int candidates, int wanted) {
  for (int end = order.end; end > order.begin && wanted < candidates; end -= TileSelect<Team>::digit_bits) {
    const int shift = greater(order.begin, end - TileSelect<Team>::digit_bits);
    int digits[N];
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      digits[i] = states[i] == candidate ? static_cast<int>(order.digit(keys[i], shift, end - shift)) : -1;
    }
    const portable::Bucket<int> bucket = TileSelect<Team>::find(team, scratch, digits, wanted);
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      if (digits[i] >= 0 && digits[i] < bucket.digit) states[i] = selected;
      if (digits[i] > bucket.digit) states[i] = rejected;
    }
    wanted -= bucket.before;
    candidates = bucket.size;
  }
  return wanted;
}

}  // namespace detail

/// The scratch that a selection from `N` keys for each thread needs. `Value` is void for keys or ranks alone.
template <class Team, class Key, class Value, int N>
COSET_INLINE constexpr std::size_t team_top_k_scratch_bytes(int team_size) {
  return detail::greater(detail::TileSelect<Team>::template scratch_bytes<Team>(team_size),
                         detail::exchange_bytes<Key, Value, N>(team_size));
}

/// Moves nothing, but gives each item the position that `team_top_k` would move it to. An item is selected if its rank
/// is below the count returned.
template <class Team, class Key, int N, class Decomposer = KeyTraits<Key>>
COSET_INLINE int team_top_k_ranks(const Team& team, void* scratch, const Key (&keys)[N], int (&ranks)[N], int k,
                                  TopKOptions options = {}, int valid = whole_tile, const Decomposer& decomposer = {}) {
  static_assert(N <= detail::max_counted_items, "a thread may hold at most 63 keys");
  const detail::KeyOrder<Key, Decomposer> order(decomposer, options.bits, !options.smallest);
  const detail::Tile<N> tile(team, valid);
  const int count = detail::greater(0, detail::lesser(k, tile.items));
  std::uint32_t states[N];
  COSET_UNROLL
  for (int i = 0; i < N; ++i) states[i] = i < tile.mine ? detail::candidate : detail::rejected;
  const int ties = count > 0 ? detail::narrow_candidates(team, scratch, keys, states, order, tile.items, count) : 0;

  std::uint32_t before[1] = {detail::fold_items(states, N, Sum())};
  team_exclusive_scan(team, scratch, before, 0);
  COSET_UNROLL
  for (int i = 0; i < N; ++i) {
    const int earlier_ties = static_cast<int>(before[0] / detail::candidate);
    const int taken = static_cast<int>(before[0] % detail::candidate) + detail::lesser(earlier_ties, ties);
    const bool take = states[i] == detail::selected || (states[i] == detail::candidate && earlier_ties < ties);
    ranks[i] = take ? taken : count + team.team_rank() * N + i - taken;
    before[0] += states[i];
  }
  return count;
}

/// Moves the selected keys and their values to the front of the tile. The others follow, also in input order.
template <class Team, class Key, class Value, int N, class Decomposer = KeyTraits<Key>>
COSET_INLINE int team_top_k_pairs(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N], int k,
                                  TopKOptions options = {}, int valid = whole_tile, const Decomposer& decomposer = {}) {
  int ranks[N];
  const int count = team_top_k_ranks(team, scratch, keys, ranks, k, options, valid, decomposer);
  detail::exchange_rows(team, scratch, keys, values, ranks, detail::blocked<N>(team));
  return count;
}

/// Moves the selected keys to the front of the tile. The others follow, also in input order.
template <class Team, class Key, int N, class Decomposer = KeyTraits<Key>>
COSET_INLINE int team_top_k(const Team& team, void* scratch, Key (&keys)[N], int k, TopKOptions options = {},
                            int valid = whole_tile, const Decomposer& decomposer = {}) {
  detail::NoValue none[N];
  return team_top_k_pairs(team, scratch, keys, none, k, options, valid, decomposer);
}

}  // namespace coset

// The radix sort of a tile with scratch and barriers alone, four bits at a time.
//
// Each thread counts its digits in a column of its own, so no atomic is needed. A scan of the counters, digit by digit
// and within a digit thread by thread, turns them into ranks. Two 16-bit counters share a word, which halves that scan.
#pragma once

#include <coset/algorithms/detail/exchange.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

inline constexpr int rank_bits = 4;

/// Row r counts digit r in its low halves and digit r + 8 in its high ones. A ninth row of zeros makes the stride odd.
inline constexpr int counter_rows = 9;

COSET_INLINE constexpr std::size_t counter_bytes(int team_size) {
  return scratch_bytes_for<std::uint32_t>(counter_rows * team_size);
}

template <class Team>
COSET_INLINE constexpr std::size_t rank_scratch_bytes(int team_size) {
  return counter_bytes(team_size) + team_scan_scratch_bytes<Team, std::uint32_t>(team_size);
}

/// Replaces each digit by the position that a stable sort of the tile gives it. Ends with a barrier.
template <class Team, int N>
COSET_INLINE void rank_digits(const Team& team, void* scratch, int (&digits)[N]) {
  using Half [[gnu::may_alias]] = std::uint16_t;
  const int size = team.team_size();
  auto* const words = scratch_array<std::uint32_t>(scratch);
  std::uint32_t* const column = words + team.team_rank();
  COSET_UNROLL
  for (int row = 0; row < counter_rows; ++row) column[row * size] = 0;

  Half* const halves = reinterpret_cast<Half*>(column);  // `auto` would drop the attribute.
  COSET_UNROLL
  for (int i = 0; i < N; ++i) {  // One register holds the place of an item's counter, and the count before it.
    const int counter = (digits[i] & 7) * 2 * size + (digits[i] >> 3);
    digits[i] = untraced(counter << 16 | halves[counter]++);
  }
  team.team_barrier();

  std::uint32_t* const segment = words + team.team_rank() * counter_rows;
  std::uint32_t counts[counter_rows];
  COSET_UNROLL
  for (int i = 0; i < counter_rows; ++i) counts[i] = segment[i];
  const std::uint32_t totals = team_exclusive_scan(team, scratch_array<char>(scratch, counter_bytes(size)), counts, 0);
  COSET_UNROLL
  for (int i = 0; i < counter_rows; ++i) segment[i] = counts[i] + (totals << 16);
  team.team_barrier();

  COSET_UNROLL
  for (int i = 0; i < N; ++i) digits[i] = untraced(halves[digits[i] >> 16] + (digits[i] & 0xffff));
  team.team_barrier();
}

/// The stable ranks of the keys by up to four bits. Items past the first `count` get the last digit, so they stay put.
template <class Team, class Key, int N, class Order>
COSET_INLINE void rank_keys(const Team& team, void* scratch, const Key (&keys)[N], int count, const Order& order,
                            int shift, int width, int (&ranks)[N]) {
  COSET_UNROLL
  for (int i = 0; i < N; ++i) {
    ranks[i] = i < count ? static_cast<int>(order.digit(keys[i], shift, width)) : (1 << rank_bits) - 1;
  }
  rank_digits(team, scratch, ranks);
}

template <class Team, class Key, class Value, int N, class Order>
COSET_INLINE void radix_sort_tile(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                                  const Order& order, Tile<N> tile) {
  for (int shift = order.begin; shift < order.end; shift += rank_bits) {
    int ranks[N];
    rank_keys(team, scratch, keys, tile.mine, order, shift, lesser(order.end - shift, rank_bits), ranks);
    exchange_rows(team, scratch, keys, values, ranks, blocked<N>(team));
  }
}

}  // namespace coset::detail::portable

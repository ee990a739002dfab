// One pass of the portable sort, by an 8-bit digit.
//
// It counts the digits of each tile, scans those counts, and scatters. A team orders one tile in
// scratch before it scatters it, so that rows with one digit are written together. Teams that run at the same time hold
// neighbouring tiles, so between them they fill whole cache lines.
#pragma once

#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/detail/teams.hpp>
#include <coset/algorithms/portable/tile_radix_sort.hpp>
#include <coset/algorithms/portable/tuning.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

/// A row goes to the sum of its digit's `starts`, `counts` and `offsets`, and of its position in its ordered tile.
template <class Key, class Order>
struct DigitPass {
  Chunks chunks;
  Order order;
  int shift;
  int width;
  std::uint64_t* starts;  ///< for each digit: its rows, and after the scans those with a smaller digit
  std::uint64_t* counts;  ///< for each chunk and digit: its rows, and after the scans those in earlier chunks

  /// For each tile and digit: its rows earlier in the chunk, less its start in the ordered tile.
  std::int32_t* offsets;

  [[nodiscard]] COSET_INLINE std::uint32_t digit(const Key& key) const { return order.digit(key, shift, width); }
};

/// Replaces `count` numbers, `stride` apart, by their exclusive sums, and returns their total. Does not end with a
/// barrier.
template <class Team, class Number>
COSET_INLINE Number exclusive_sums(const Team& team, void* scratch, Number* numbers, int count, int stride = 1) {
  const int share = divide_up(count, team.team_size());
  const int first = team.team_rank() * share;
  const int last = lesser(first + share, count);
  Number sum[1] = {0};
  for (int i = first; i < last; ++i) sum[0] += numbers[i * stride];
  const Number total = team_exclusive_scan(team, scratch, sum, 0);
  for (int i = first; i < last; ++i) {
    const Number number = numbers[i * stride];
    numbers[i * stride] = sum[0];
    sum[0] += number;
  }
  return total;
}

/// This thread's keys or values of a tile, striped. Positions past the end repeat the first.
template <class Team, class T, int N>
COSET_INLINE void load_striped(const Team& team, const T* from, Tile<N> tile, T (&items)[N]) {
  COSET_UNROLL
  for (int i = 0; i < N; ++i) items[i] = from[tile.holds(striped(team)[i]) ? striped(team)[i] : 0];
}

template <class Key, class Order, int Size, int N>
struct CountChunk {
  static constexpr std::size_t scratch_bytes =
      scratch_bytes_for<std::uint32_t>(radix) + team_scan_scratch_bytes<SoloTeam, std::uint32_t>(Size);
  static constexpr int share = divide_up(radix, Size);  ///< digits for each thread
  DigitPass<Key, Order> pass;
  const Key* keys;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    auto* const sizes = scratch_array<std::uint32_t>(scratch);
    const int first_digit = team.team_rank() * share;
    const int digits = greater(0, lesser(share, radix - first_digit));
    std::uint32_t earlier[share] = {};
    for (int i = 0; i < digits; ++i) sizes[first_digit + i] = 0;
    team.team_barrier();
    const std::size_t end = pass.chunks.end(chunk);
    Uninitialized<Key, N> items;
    int rows = load(team, pass.chunks.begin(chunk), end, items.items);
    for (std::size_t first = pass.chunks.begin(chunk); first < end; first += Size * N) {
      COSET_UNROLL
      for (int i = 0; i < N; ++i) {
        if (striped(team)[i] < rows) count_in_scratch(team, sizes + pass.digit(items.items[i]));
      }
      if (first + Size * N < end) rows = load(team, first + Size * N, end, items.items);  // in flight during the scan
      team.team_barrier();
      std::uint32_t own[share];
      std::uint32_t starts[share];
      for (int i = 0; i < share; ++i) starts[i] = own[i] = i < digits ? sizes[first_digit + i] : 0;
      for (int i = 0; i < digits; ++i) sizes[first_digit + i] = 0;
      team_exclusive_scan(team, sizes + radix, starts, 0);
      std::int32_t* const offsets = pass.offsets + first / (Size * N) * radix + first_digit;
      for (int i = 0; i < share; ++i) {
        if (i < digits) offsets[i] = static_cast<std::int32_t>(earlier[i] - starts[i]);
        earlier[i] += own[i];
      }
    }
    for (int i = 0; i < share; ++i) {
      if (i < digits) pass.counts[chunk * radix + first_digit + i] = earlier[i];
    }
  }

  /// Returns the number of rows in the tile.
  template <class Team>
  COSET_INLINE int load(const Team& team, std::size_t first, std::size_t end, Key (&items)[N]) const {
    const auto rows = static_cast<int>(lesser<std::size_t>(end - first, Size * N));
    if (rows == Size * N) {
      load_striped(team, keys + first, Tile<N>(team, whole_tile), items);
    } else {
      load_striped(team, keys + first, Tile<N>(team, rows), items);
    }
    return rows;
  }
};

/// Runs one team for each digit, which scans that digit's counts over the chunks.
template <class Key, class Order, int Size>
struct ScanChunks {
  static constexpr std::size_t scratch_bytes = team_scan_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  DigitPass<Key, Order> pass;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int digit, void* scratch) const {
    const std::uint64_t total = exclusive_sums(team, scratch, pass.counts + digit, pass.chunks.count, radix);
    if (team.team_rank() == 0) pass.starts[digit] = total;
  }
};

/// Runs on one team, and scans the totals of the digits.
template <int Size>
struct ScanDigits {
  static constexpr std::size_t scratch_bytes = team_scan_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  std::uint64_t* starts;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int /*index*/, void* scratch) const {
    exclusive_sums(team, scratch, starts, radix);
  }
};

template <class Key, class Value, class Order, int Size, int N>
struct ScatterTile {
  static constexpr std::size_t offset_bytes = scratch_bytes_for<std::uint64_t>(radix);
  static constexpr std::size_t scratch_bytes =
      offset_bytes + greater(rank_scratch_bytes<SoloTeam>(Size), exchange_bytes<Key, Value, N>(Size));

  DigitPass<Key, Order> pass;
  int chunk_tiles;
  Rows<const Key, const Value> source;
  Rows<Key, Value> target;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int tile, void* scratch) const {
    const std::size_t rows = pass.chunks.rows - std::size_t{Size * N} * tile;
    if (rows >= Size * N) {
      scatter(team, scratch, tile, Tile<N>(team, whole_tile));
    } else {
      scatter(team, scratch, tile, Tile<N>(team, static_cast<int>(rows)));
    }
  }

  template <class Team>
  COSET_INLINE void scatter(const Team& team, void* all_scratch, int index, Tile<N> tile) const {
    auto* const offsets = scratch_array<std::uint64_t>(all_scratch);
    void* const scratch = scratch_array<char>(all_scratch, offset_bytes);
    const Rows<const Key, const Value> rows = source.from(std::size_t{Size * N} * index);
    Uninitialized<Key, N> keys;
    Uninitialized<Value, N> values;
    load_striped(team, rows.keys, tile, keys.items);
    if constexpr (has_values<Value>) load_striped(team, rows.values, tile, values.items);
    for (int digit = team.team_rank(); digit < radix; digit += Size) {
      offsets[digit] = pass.starts[digit] + pass.counts[index / chunk_tiles * radix + digit] +
                       pass.offsets[std::size_t{radix} * index + digit];
    }
    order_tile(team, scratch, keys.items, values.items, tile);
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      const int position = striped(team)[i];
      if (!tile.holds(position)) continue;
      const std::uint64_t row = offsets[pass.digit(keys.items[i])] + position;
      target.keys[row] = keys.items[i];
      if constexpr (has_values<Value>) target.values[row] = values.items[i];
    }
  }

  /// Takes and leaves the items striped.
  template <class Team>
  COSET_INLINE void order_tile(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N],
                               Tile<N> tile) const {
    int ranks[N];
    exchange_rows(team, scratch, keys, values, striped(team), blocked<N>(team));
    const int low_width = lesser(pass.width, rank_bits);
    rank_keys(team, scratch, keys, tile.mine, pass.order, pass.shift, low_width, ranks);
    if (pass.width > low_width) {
      exchange_rows(team, scratch, keys, values, ranks, blocked<N>(team));
      rank_keys(team, scratch, keys, tile.mine, pass.order, pass.shift + low_width, pass.width - low_width, ranks);
    }
    exchange_rows(team, scratch, keys, values, ranks, striped(team));
  }
};

}  // namespace coset::detail::portable

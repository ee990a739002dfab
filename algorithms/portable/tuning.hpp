// The numbers that the portable device-wide algorithms are tuned by, chosen on an H100. Those of reduce-by-key and the
// scans by key decide how operations are grouped, and so the last bits of floating-point results. No other changes a
// result.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstddef>

namespace coset::detail::portable {

/// The sort's items for each thread. Odd counts meet no bank conflicts, and large tiles write longer stretches.
constexpr int tiled_sort_items(std::size_t key_bytes, std::size_t value_bytes) {
  const std::size_t widest = greater(key_bytes, value_bytes);
  if (widest <= 4) return value_bytes == 0 ? 35 : 29;
  if (widest <= 8) return 17;
  return widest <= 16 ? 7 : 3;
}

/// The most chunks that the sort counts digits in.
inline constexpr std::size_t tiled_sort_chunks = 4096;

/// Keys are inspected if their count times their digits reaches this. Below it, the read-back outweighs the gain.
inline constexpr std::size_t tiled_sort_inspect_from = std::size_t{1} << 22;

/// The digit of top-k, and its items for each thread.
inline constexpr int select_bits = 11;
inline constexpr int select_items = 8;

/// Each chunk adds its buckets to the common ones with atomics, which cost a host more than they do a GPU.
constexpr std::size_t select_chunks(int team_size) { return team_size == 1 ? 256 : 2048; }

/// The items for each thread in reduce-by-key and the scans by key, and their most chunks.
inline constexpr int run_items = 5;
inline constexpr std::size_t run_chunks = 2048;

// The numbers below have not been tuned on a GPU.

/// The merge sort keeps keys of up to this size in its tiles, and compares wider ones where they are in memory.
inline constexpr std::size_t max_tile_key_bytes = 16;

/// The merge sort's items for each thread, by the size of a key with its position.
constexpr int merge_sort_items(std::size_t row_bytes) { return row_bytes <= 16 ? 7 : 3; }

/// The tiles that one team merge sorts by itself. A host thread takes about as many as stay in its cache.
constexpr std::size_t merge_sort_tiles(int team_size) { return team_size == 1 ? 1024 : 1; }

/// A team sorts the segments that start in this many rows. The rest of its tile is for the end of the last one.
constexpr std::size_t segment_window_rows(int tile) { return tile - tile / 4; }

/// A segment of more than `huge_segment_rows` gets a device-wide radix sort, as one team or host thread would hold up
/// the others. The first number bounds how many there can be, and so the launches.
inline constexpr std::size_t max_huge_segments = 256;
constexpr std::size_t huge_segment_rows(std::size_t all_rows) {
  return greater(all_rows / max_huge_segments, std::size_t{1} << 16);
}

}  // namespace coset::detail::portable

// The numbers that the portable device-wide algorithms are tuned by, chosen on an H100. Those of reduce-by-key decide
// how its operations are grouped, and so the last bits of floating-point results. No other changes a result.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstddef>

namespace coset::detail::portable {

/// The sort's items for each thread. Odd counts meet no bank conflicts.
constexpr int tiled_sort_items(std::size_t key_bytes, std::size_t value_bytes) {
  const std::size_t widest = greater(key_bytes, value_bytes);
  if (widest <= 4) return value_bytes == 0 ? 23 : 19;
  if (widest <= 8) return 15;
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

/// The items for each thread in reduce-by-key, and its most chunks.
inline constexpr int run_items = 5;
inline constexpr std::size_t run_chunks = 2048;

}  // namespace coset::detail::portable

// The numbers that the CUDA algorithms are tuned by, chosen on an H100. Those of reduce-by-key decide how operations
// are grouped, and so the last bits of floating-point results. No other changes a result.
#pragma once

#include <cstddef>

namespace coset::detail::gpu {

/// The block of a sweep. The compiler keeps registers low enough for `Blocks` of them on one multiprocessor.
template <int Threads, int Items, int Blocks>
struct SweepShape {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int blocks = Blocks;
  static constexpr int tile = Threads * Items;
};

constexpr int sweep_items(std::size_t key_bytes, std::size_t value_bytes) {
  const std::size_t widest = key_bytes > value_bytes ? key_bytes : value_bytes;
  if (widest <= 4) return value_bytes == 0 ? 32 : 20;
  return static_cast<int>((value_bytes == 0 ? 144 : 128) / ((widest + 7) / 8 * 8));
}

template <std::size_t KeyBytes, std::size_t ValueBytes>
using DefaultSweepShape = SweepShape<384, sweep_items(KeyBytes, ValueBytes), 2>;

/// The blocks that sample the keys, and those that sort runs of ties.
inline constexpr int survey_threads = 256;
inline constexpr int short_run_threads = 256;
inline constexpr int long_run_threads = 512;

/// Every GPU from compute capability 7.0 on allows a block this much shared memory. One of 7.5 allows no more.
inline constexpr std::size_t least_shared_bytes = std::size_t{64} << 10;

struct SortLimits {
  /// Keys are inspected if their count times their digits reaches this. Below it, the read-back outweighs the gain.
  std::size_t inspect_from = std::size_t{1} << 24;

  /// The most rows for one launch of a sweep, whose counts have 30 bits.
  std::size_t portion_rows = (std::size_t{1} << 30) - 1;

  /// The shared memory that the device allows a block, which is at least `least_shared_bytes`.
  std::size_t shared_bytes = least_shared_bytes;
};

/// The block of reduce-by-key, and the items for each thread by the size of a key with its result.
inline constexpr int run_threads = 512;
constexpr int run_items(std::size_t row_bytes) {
  return row_bytes <= 16 ? 16 : row_bytes <= 32 ? 8 : row_bytes <= 80 ? 3 : 1;
}

/// The most tiles in one launch of reduce-by-key, which keeps its workspace under a megabyte, and those in a group.
constexpr int run_portion_tiles(std::size_t result_bytes) { return result_bytes <= 16 ? 1 << 14 : 1 << 11; }
inline constexpr int run_group_tiles = 128;

}  // namespace coset::detail::gpu

// The tiled back end's tuning numbers. They were measured on Hopper GPUs, and no result depends on them.
#pragma once

#include <cstdint>

namespace coset::detail::tiled_tuning {

// Tiles

/// Blocks on each multiprocessor. Many small ones hide each other's barriers, and a large one holds larger classes.
constexpr int small_blocks = 4;
constexpr int large_blocks = 1;
/// The share of shared memory that tiles take. The rest serves as the L1 cache, which holds the gates.
constexpr double shared_memory_share = 0.85;
/// Bounds on a tile's rows, as a share of its room.
constexpr double most_fill = 0.45;
constexpr double least_fill = 0.03;
/// The share of rows in tiles that overflow, at which fuller tiles gain about what is lost.
constexpr double tolerated_overflow = 0.08;
/// The largest group that is tried, relative to a tile's rows.
constexpr double largest_group = 1;

// Sampling

/// A pass on this many rows first sorts one in `sample_stride` of them, to see how large their groups are.
constexpr std::uint32_t least_sampled_rows = 2'000'000;
constexpr std::uint32_t sample_stride = 64;
/// Large blocks are used if more than this share of rows is in groups too large for small ones.
constexpr double most_crowded_for_small = 0.2;
/// The window is halved untried if more than this share is in groups too large for large ones.
constexpr double most_crowded_for_large = 0.45;

// Windows

/// Bounds on TermStore::component_scale, and the share of rows handed back at which it is left as it is.
constexpr double most_component_scale = 32;
constexpr double least_component_scale = 6;
constexpr double tolerated_hand_back = 0.25;

/// Class hashes have this many bits more than the number of rows, or up to seven more again, and 32 at most.
constexpr int spare_hash_bits = 6;

}  // namespace coset::detail::tiled_tuning

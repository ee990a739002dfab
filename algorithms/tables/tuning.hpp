// The numbers that group-by is tuned by. They decide the method and the order of additions, and so the last bits of
// floating-point results.
#pragma once

#include <cstddef>

namespace coset::detail::tables {

/// The host gives up hashing for a chunk with more groups than this, or with fewer rows than this for each.
inline constexpr std::size_t host_hash_groups = 8192;
inline constexpr std::size_t host_hash_rows_for_a_group = 4;

/// The most key columns that the host hashes, the least rows in a chunk, and the rows that it takes at a time.
inline constexpr std::size_t host_hash_keys = 8;
inline constexpr std::size_t host_hash_chunk_rows = std::size_t{1} << 16;
inline constexpr std::size_t host_hash_batch = 256;

/// Each warp of a CUDA block holds the states of at most `block_hash_groups` groups. A block has as many warps as leave
/// each of them room for `block_hash_least_groups`.
inline constexpr int block_hash_least_groups = 256;
inline constexpr int block_hash_groups = 512;

/// The most key columns and aggregates that CUDA hashes.
inline constexpr int block_hash_keys = 4;
inline constexpr int block_hash_measures = 16;

/// The teams that share a pass over one key column.
inline constexpr std::size_t survey_chunks = 2048;

/// A GPU tries to rank wide keys from this many rows on, in a set that stays in its L2 cache. The host's sort spends
/// little on the low bits of equal keys, so the host never ranks.
inline constexpr std::size_t ranking_from_rows = std::size_t{1} << 22;
inline constexpr int code_set_bits = 21;

}  // namespace coset::detail::tables

// The tuning numbers of runs on many ranks. No result depends on them, but for the rounding of premerged rows.
#pragma once

#include <cstdint>

namespace coset::detail::exchange_tuning {

/// A rank sends this much at a time. On a host, a chunk's few copies then stay in cache.
constexpr std::uint64_t chunk_bytes_per_thread = 1 << 19;
constexpr std::uint64_t device_chunk_bytes = 1 << 27;
/// With many ranks a chunk grows, so that its part for each is not all latency.
constexpr std::uint64_t least_message_bytes = 1 << 15;

/// A rank keeps 1 / `budget_parts` of its budget for exchanges, within these limits. That holds `chunks_in_budget`
/// chunks, which leaves room for incoming ones to be uneven.
constexpr std::uint64_t budget_parts = 8;
constexpr std::uint64_t least_exchange_bytes = 1 << 17;
constexpr std::uint64_t most_exchange_bytes = std::uint64_t{1} << 31;
constexpr std::uint64_t chunks_in_budget = 16;

/// Classes are hashed to this many buckets for each rank, and each rank samples this many rows to weigh them.
constexpr std::uint32_t buckets_per_rank = 64;
constexpr std::uint64_t sampled_rows = 1 << 14;
/// Buckets are dealt out in turn unless that gives some rank more than this times its share, which a sample can tell.
constexpr double most_load_in_turn = 1.04;
/// A window is halved if the fullest rank would get more than `most_load` times its share. A further `negligible_rows`
/// are allowed, since they cost less than another exchange.
constexpr double most_load = 1.1;
constexpr std::uint64_t negligible_rows = 1 << 12;
/// Rows are routed by the bits that a window leaves alone if at most one in `rows_per_idle_row` meets no gate, and if a
/// rank's share is at least `largest_buckets_per_share` times the largest bucket.
constexpr std::uint64_t rows_per_idle_row = 32;
constexpr std::uint64_t largest_buckets_per_share = 6;
/// Terms that were handed back are shared out again if one rank has more than this times its share of them.
constexpr double most_load_handed_back = 1.5;

/// What one more exchange costs each rank in waiting, as the bytes that it could have sent meanwhile.
constexpr double bytes_per_exchange = 1 << 14;
/// The export way is not chosen where the budget allows only smaller batches.
constexpr std::uint64_t least_chosen_chunk_rows = 1 << 12;

}  // namespace coset::detail::exchange_tuning

// Decides which rank gets which classes when a sum is regrouped for a window.
#pragma once

#include <coset/simulation/distributed/exchange/row_exchange.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// Which rank gets each bucket of classes, and how even the load then is.
struct Shares {
  std::vector<std::uint32_t> owners;
  std::uint64_t fullest = 0;  ///< the most rows that a rank then has
  std::uint64_t largest_bucket = 0;
  std::uint64_t routed = 0;  ///< the rows in all buckets
  /// This is false if some buckets are too large to share out. Smaller classes would then help.
  bool is_even = true;
};

/// Gives each bucket an owner. `buckets` counts the rows in each, and `resident` those that stay on each rank in any
/// case.
Shares share_out(std::span<const std::uint64_t> buckets, std::span<const std::uint64_t> resident);

/// Estimates this rank's rows in each bucket from a sample. The time counts as packing in `traffic`.
BucketCounts estimate_counts(RowPort& port, const Route& route, ExchangeReport& traffic);

/// Gives the buckets of a route their owners. It is a collective call, to which each rank brings its own counts.
Shares share_out_on_ranks(const Ranks& ranks, const Route& route, BucketCounts by_bucket);

}  // namespace coset::detail

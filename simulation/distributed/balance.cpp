#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/distributed/balance.hpp>
#include <coset/simulation/distributed/exchange/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace coset::detail {
namespace {

/// Gives the largest bucket that is left to the emptiest rank, until none is left.
void fill_emptiest(std::span<const std::uint64_t> buckets, std::span<const std::uint64_t> resident,
                   std::span<std::uint32_t> owners) {
  using Load = std::pair<std::uint64_t, std::uint32_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::uint32_t rank = 0; rank < resident.size(); ++rank) loads.emplace(resident[rank], rank);
  for (const std::size_t bucket : host::order_by_key(buckets.size(), [&](std::size_t at) { return ~buckets[at]; })) {
    if (buckets[bucket] == 0) break;  // The sample may have missed their rows, so they stay spread out.
    const auto [rows, rank] = loads.top();
    loads.pop();
    loads.emplace(rows + buckets[bucket], owners[bucket] = rank);
  }
}

}  // namespace

Shares share_out(std::span<const std::uint64_t> buckets, std::span<const std::uint64_t> resident) {
  Shares shares{std::vector<std::uint32_t>(buckets.size())};
  const auto weigh = [&] {
    std::vector<std::uint64_t> loads(resident.begin(), resident.end());
    for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) loads[shares.owners[bucket]] += buckets[bucket];
    return static_cast<double>(shares.fullest = std::ranges::max(loads));
  };
  shares.largest_bucket = std::ranges::max(buckets);
  shares.routed = std::reduce(buckets.begin(), buckets.end());
  const double mean = static_cast<double>(std::reduce(resident.begin(), resident.end(), shares.routed)) /
                      static_cast<double>(resident.size());

  for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    shares.owners[bucket] = static_cast<std::uint32_t>(bucket % resident.size());
  }
  if (weigh() <= exchange_tuning::most_load_in_turn * mean) return shares;
  fill_emptiest(buckets, resident, shares.owners);
  const double best = std::max(mean, static_cast<double>(std::ranges::max(resident)));
  shares.is_even = weigh() <= exchange_tuning::most_load * best + exchange_tuning::negligible_rows;
  return shares;
}

BucketCounts estimate_counts(RowPort& port, const Route& route, ExchangeReport& traffic) {
  const Stopwatch stopwatch(traffic.packing_seconds);
  BucketCounts by_bucket = port.sample(route, exchange_tuning::sampled_rows);
  const double scale = static_cast<double>(port.rows()) / std::max(1.0, static_cast<double>(total_of(by_bucket)));
  for (std::uint64_t& rows : by_bucket) rows = std::llround(scale * static_cast<double>(rows));
  return by_bucket;
}

Shares share_out_on_ranks(const Ranks& ranks, const Route& route, BucketCounts by_bucket) {
  const std::uint64_t resident = std::exchange(by_bucket.back(), 0);
  by_bucket.resize(route.buckets + ranks.size());
  by_bucket[route.buckets + ranks.rank()] = resident;
  ranks.add(by_bucket);
  return share_out(std::span(by_bucket).first(route.buckets), std::span(by_bucket).subspan(route.buckets));
}

}  // namespace coset::detail

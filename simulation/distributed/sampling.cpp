#include <coset/simulation/distributed/sampling.hpp>
#include <coset/simulation/distributed/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace coset::detail {

Census estimate_census(RowPort& port, const Route& route, ExchangeReport& traffic) {
  const Stopwatch stopwatch(traffic.packing_seconds);
  Census census = port.sample(route, exchange_tuning::sampled_rows);
  const double scale = static_cast<double>(port.rows()) / std::max(1.0, static_cast<double>(total_of(census)));
  for (std::uint64_t& rows : census) rows = std::llround(scale * static_cast<double>(rows));
  return census;
}

Shares share_out_census(const Ranks& ranks, const Route& route, Census census) {
  const std::uint64_t resident = std::exchange(census.back(), 0);
  census.resize(route.buckets + ranks.size());
  census[route.buckets + ranks.rank()] = resident;
  ranks.add(census);
  return share_out(std::span(census).first(route.buckets), std::span(census).subspan(route.buckets));
}

}  // namespace coset::detail

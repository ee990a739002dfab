#include <coset/simulation/distributed/measurements.hpp>
#include <coset/simulation/engine/row.hpp>

#include <array>
#include <vector>

namespace coset::detail {
namespace {

constexpr std::array summed_traffic{&ExchangeReport::bytes_sent, &ExchangeReport::rows_sent,
                                    &ExchangeReport::rows_exported, &ExchangeReport::rows_premerged,
                                    &ExchangeReport::fallbacks};
constexpr std::array traffic_times{&ExchangeReport::packing_seconds, &ExchangeReport::premerge_seconds,
                                   &ExchangeReport::waiting_seconds, &ExchangeReport::receiving_seconds};

}  // namespace

void add_traffic(ExchangeReport& total, const ExchangeReport& more) {
  for (const auto count : summed_traffic) total.*count += more.*count;
  for (const auto seconds : traffic_times) total.*seconds += more.*seconds;
  total.rounds += more.rounds;
}

void combine_measurements(const Ranks& ranks, StepReport& report) {
  if (ranks.size() == 1) return;
  ExchangeReport& exchange = report.exchange;
  std::vector<Word> counts{report.peak_bytes};
  for (const auto count : summed_traffic) counts.push_back(exchange.*count);
  ranks.add(counts);
  report.peak_bytes = counts[0];
  for (std::size_t i = 0; i < summed_traffic.size(); ++i) exchange.*summed_traffic[i] = counts[i + 1];

  // Numbers that are not negative are in the order of their bits.
  const auto longest = [&](double& seconds) { seconds = bit_cast<double>(ranks.most(bit_cast<Word>(seconds))); };
  longest(report.seconds);
  for (const auto seconds : traffic_times) longest(exchange.*seconds);
  exchange.fullest_rank = ranks.most(exchange.fullest_rank);
}

}  // namespace coset::detail

#include <coset/simulation/distributed/totals.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace coset::detail {
namespace {

constexpr std::array summed_traffic{&ExchangeReport::bytes_sent, &ExchangeReport::rows_sent,
                                    &ExchangeReport::rows_exported, &ExchangeReport::rows_premerged,
                                    &ExchangeReport::fallbacks};
constexpr std::array traffic_times{&ExchangeReport::packing_seconds, &ExchangeReport::premerge_seconds,
                                   &ExchangeReport::waiting_seconds, &ExchangeReport::receiving_seconds};

}  // namespace

Totals gather_totals(const Ranks& ranks, const Totals& own, std::span<Word> support) {
  auto words = std::bit_cast<std::array<Word, sizeof(Totals) / sizeof(Word)>>(own);
  std::vector<Word> message(words.begin(), words.end());
  message.insert(message.end(), support.begin(), support.end());
  const std::vector<Word> all = ranks.gather(message);

  Totals totals;
  for (const Word* at = all.data(); at != all.data() + all.size(); at += message.size()) {
    std::copy_n(at, words.size(), words.begin());
    const auto other = std::bit_cast<Totals>(words);
    if (other.terms >= totals.fullest) totals.component_scale = other.component_scale;
    totals.terms += other.terms;
    totals.fullest = std::max(totals.fullest, other.fullest);
    totals.current_rows += other.current_rows;
    totals.fullest_current = std::max(totals.fullest_current, other.fullest_current);
    totals.handed_back += other.handed_back;
    totals.is_full |= other.is_full;
    totals.is_displaced |= other.is_displaced;
    totals.dropped += other.dropped;
    for (std::size_t w = 0; w < support.size(); ++w) support[w] |= at[words.size() + w];
  }
  return totals;
}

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

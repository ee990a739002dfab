#include <coset/simulation/distributed/totals.hpp>
#include <coset/simulation/terms/row.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace coset::detail {

Totals gather_totals(const Ranks& ranks, const RankTotals& own, std::span<const Word> support, int key_words) {
  using RankWords = std::array<Word, sizeof(RankTotals) / sizeof(Word)>;
  auto words = std::bit_cast<RankWords>(own);
  std::vector<Word> message(words.begin(), words.end());
  message.resize(words.size() + key_words);
  if (own.terms > 0) std::ranges::copy(support, message.begin() + words.size());
  const std::vector<Word> all = ranks.gather(message);

  Totals totals;
  totals.support.resize(key_words);
  for (const Word* at = all.data(); at != all.data() + all.size(); at += message.size()) {
    std::copy_n(at, words.size(), words.begin());
    const auto other = std::bit_cast<RankTotals>(words);
    if (other.terms >= totals.fullest) totals.component_scale = other.component_scale;
    totals.terms += other.terms;
    totals.fullest = std::max(totals.fullest, other.terms);
    totals.current_rows += other.current_rows;
    totals.fullest_current = std::max(totals.fullest_current, other.current_rows);
    totals.handed_back += other.handed_back;
    totals.is_full = totals.is_full || other.is_full != 0;
    totals.is_away = totals.is_away || other.is_away != 0;
    totals.dropped += other.dropped;
    for (int w = 0; w < key_words; ++w) totals.support[w] |= at[words.size() + w];
  }
  return totals;
}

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

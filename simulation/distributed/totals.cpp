#include <coset/simulation/distributed/totals.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace coset::detail {

Totals gather_totals(const Ranks& ranks, const Standing& own, std::span<const Word> support, int key_words) {
  using StandingWords = std::array<Word, sizeof(Standing) / sizeof(Word)>;
  auto words = std::bit_cast<StandingWords>(own);
  std::vector<Word> message(words.begin(), words.end());
  message.resize(words.size() + key_words);
  if (own.terms > 0) std::ranges::copy(support, message.begin() + words.size());
  const std::vector<Word> all = ranks.gather(message);

  Totals totals;
  totals.support.resize(key_words);
  for (const Word* at = all.data(); at != all.data() + all.size(); at += message.size()) {
    std::copy_n(at, words.size(), words.begin());
    const auto other = std::bit_cast<Standing>(words);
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

}  // namespace coset::detail

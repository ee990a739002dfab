// What the ranks of a run tell each other whenever their terms have changed.
#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/propagate.hpp>
#include <coset/simulation/terms/dropped.hpp>
#include <coset/simulation/terms/row.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// Of one rank. It travels as words, so flags are words too.
struct RankTotals {
  std::uint64_t terms;
  std::uint64_t current_rows;  ///< in the current group
  std::uint64_t handed_back;   ///< see PassOutcome
  std::uint64_t is_full;
  std::uint64_t is_away;  ///< whether it may have a term that is not at home
  double component_scale;
  Dropped dropped;
};

/// Of all ranks, and the same on each. A flag is set if that of any rank is.
struct Totals {
  std::uint64_t terms = 0;
  std::uint64_t fullest = 0;  ///< the most terms on one rank
  std::uint64_t current_rows = 0;
  std::uint64_t fullest_current = 0;
  std::uint64_t handed_back = 0;
  bool is_full = false;
  bool is_away = false;
  double component_scale = 1;  ///< that of the fullest rank
  Dropped dropped;
  std::vector<Word> support;
};

/// A collective call. `support` is this rank's, and counts only if the rank has terms.
Totals gather_totals(const Ranks& ranks, const RankTotals& own, std::span<const Word> support, int key_words);

void add_traffic(ExchangeReport& total, const ExchangeReport& more);

/// Turns `seconds`, `peak_bytes` and `exchange` from those of this rank into those of all.
void combine_measurements(const Ranks& ranks, StepReport& report);

}  // namespace coset::detail

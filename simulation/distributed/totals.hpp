// What the ranks of a run tell each other: the state of the sum whenever it has changed, and their measurements after
// each step.
#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/propagate.hpp>
#include <coset/simulation/terms/exact_sum.hpp>
#include <coset/simulation/terms/row.hpp>

#include <cstdint>
#include <span>

namespace coset::detail {

/// The state of a sum, on one rank or on all of them. It travels as words, so its flags are words too.
struct Totals {
  std::uint64_t terms = 0;
  std::uint64_t fullest = 0;          ///< the most terms on one rank
  std::uint64_t current_rows = 0;     ///< the terms in the current group
  std::uint64_t fullest_current = 0;  ///< the most of those on one rank
  std::uint64_t handed_back = 0;      ///< see PassOutcome
  std::uint64_t is_full = 0;          ///< see PassOutcome
  std::uint64_t is_displaced = 0;     ///< whether a term may lie on another rank than the owner of its key
  double component_scale = 1;         ///< that of the fullest rank
  Dropped dropped = {};
};

/// Combines the totals of all ranks, and turns `support` from this rank's into that of all. It is a collective call.
Totals gather_totals(const Ranks& ranks, const Totals& own, std::span<Word> support);

void add_traffic(ExchangeReport& total, const ExchangeReport& more);

/// Turns `seconds`, `peak_bytes` and `exchange` from those of this rank into those of all.
void combine_measurements(const Ranks& ranks, StepReport& report);

}  // namespace coset::detail

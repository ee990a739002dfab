// The runs of one rule at falling cutoffs, and what they predict of the next.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runner.hpp"
#include "tuning.hpp"

namespace coset::drivers {

struct Series {
  tuning::Candidate candidate;
  std::vector<const FinishedRun*> runs = {};

  /// The cutoff of the last run that outgrew the time or the memory, which of them it was, and how many have.
  double failed_cutoff = 0;
  Ending failure = Ending::time;
  int failures = 0;
  /// Whether a run at the last cutoff was tried because this series seemed full.
  bool has_leapt = false;
  /// Why there will be no more runs, once that is so.
  std::optional<Ending> ending = {};

  /// The work of a run or of the last one, in meetings of the plain rule that would take as long. It is 0 without runs.
  double cost(const FinishedRun& run) const { return run.meetings() * candidate.cost; }
  double cost() const { return runs.empty() ? 0 : cost(*runs.back()); }

  /// Whether the last run had this many times the work of the first.
  bool has_grown(double factor) const;

  // The rest needs at least one run.

  /// The last runs, back to the first that had `span` times less work than the last, or else all.
  std::span<const FinishedRun* const> recent(double span) const;

  /// Between those runs, the work has grown at most as the cutoff to minus this power.
  double power_over(double span) const;

  /// The first run that had about as much work as the last. Those after it have added no evidence.
  const FinishedRun& last_that_grew() const;

  /// Whether the work has stopped growing as if there were no more terms to make.
  bool seems_full(const Series& plain) const;

  /// A cutoff at which the work should be `growth` times that of the last run.
  double cutoff_for(double growth) const;

  /// The time that a run with that much work should take, and the reverse.
  double seconds_for(double growth) const;
  double growth_within(double seconds) const;

  /// The most by which the work should grow if the next run is to fit in the memory.
  double growth_that_fits() const;

  /// The reverse of `cutoff_for`.
  double growth_at(double cutoff) const;
};

}  // namespace coset::drivers

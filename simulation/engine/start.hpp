#pragma once

#include <coset/simulation/engine/arithmetic.hpp>
#include <coset/simulation/propagate.hpp>

namespace coset::detail {

/// The observable after the truncation at the start of a run, and the rule that the run goes on with.
struct Start {
  PauliSum terms;
  double norm = 0;  ///< L2, before truncation
  Truncation truncation;
  Dropped dropped;

  Start(const PauliSum& observable, const PropagateOptions& options);

  /// Sets the dropped norms of `report` from what was dropped here and `later`.
  void report_dropped(Dropped later, StepReport& report) const;
};

}  // namespace coset::detail

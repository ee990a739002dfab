#pragma once

#include <coset/simulation/engine/dropped_norms.hpp>
#include <coset/simulation/plan/run_plan.hpp>

namespace coset::detail {

/// The observable after the truncation at the start of a run, and the rule that the run goes on with.
struct Start {
  PauliSum terms;
  double norm = 0;  ///< L2, before truncation, of the terms that act on a qubit of some gate
  Truncation truncation;
  DroppedNorms dropped;

  Start(const PauliSum& observable, const PropagateOptions& options, const RunPlan& plan);
};

/// The same rule with another cutoff.
Truncation with_cutoff(Truncation truncation, double cutoff);

}  // namespace coset::detail

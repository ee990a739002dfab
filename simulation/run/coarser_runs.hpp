// Gives a run its uncertainty, from runs that truncate more. docs/accuracy.md has the method.
#pragma once

#include <coset/simulation/run/run.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// What the runs of one observable share.
struct RunInputs {
  const Backend& backend;
  const RunPlan& plan;
  const PauliSum& observable;
  const PropagateOptions& options;
  RunMemory& memory;
};

/// Whether `estimate_uncertainty` would make any run for these reports.
bool needs_estimate(const PauliSum& observable, const PropagateOptions& options, std::span<const StepReport> steps);

/// Lowers the uncertainties of `steps`, which are the reports of a run so far, to their estimates where those are less.
/// The coarser runs take at most a sixth of its meetings. `before_pass` is called between their passes.
void estimate_uncertainty(const RunInputs& inputs, std::vector<StepReport>& steps,
                          const std::function<void()>& before_pass = {});

/// Takes `run` through all repeats, and returns its reports with their estimates. Those of a MemoryBudgetExceeded get
/// theirs too. Unless it `keeps_sum`, the run may be destroyed to make room.
std::vector<StepReport> finish_with_uncertainty(const RunInputs& inputs, std::optional<Run>& run, bool keeps_sum);

}  // namespace coset::detail

#pragma once

#include <coset/simulation/plan/folding.hpp>
#include <coset/simulation/plan/lowering.hpp>
#include <coset/simulation/propagate.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace coset::detail {

/// A part of a circuit after which no Clifford is pending. Only the circuit of a gradient has several.
struct Stage {
  std::vector<Segment> forward;
  /// For a gradient: what undoes `forward`, except for a first channel that cannot be undone.
  std::vector<Segment> back = {};
  /// The adjoint of that channel, which leaves values and tangents as they are.
  std::vector<Segment> first_adjoint = {};
};

/// One circuit as the sum meets it.
struct CircuitPlan {
  std::vector<Stage> stages;
  std::size_t written_gates = 0;
  bool is_unital = true;
  GateList gates = {};  ///< that the stages were folded from; kept only for PropagateOptions::checkpoint

  // For a gradient.
  std::size_t copy_period = 0;  ///< the sum is copied before each stage of one repeat in so many, or never if 0
  std::vector<VaryingAngle> varying_angles = {};
  std::size_t gradient_entries = 0;
  std::vector<ParameterUse> parameter_uses = {};
  std::size_t parameters = 0;

  bool keeps_copies(std::size_t repeat) const { return copy_period != 0 && repeat % copy_period == 0; }
};

/// Truncation::max_weight for these options.
int weight_limit_of(const PropagateOptions& options);

/// All planning that does not depend on the sum.
struct RunPlan {
  RunPlan(const Circuit& circuit, const PropagateOptions& options, bool differentiates);

  bool differentiates;
  QubitNumbering numbering;
  CircuitPlan step;
  std::optional<CircuitPlan> prepare;
};

}  // namespace coset::detail

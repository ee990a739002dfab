#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/compile/lowering.hpp>
#include <coset/simulation/propagate.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace coset::detail {

/// A part of a circuit after which no Clifford is pending. Only the circuit of a gradient has several.
struct Stage {
  MeteredVector<Segment> forward;
  /// For a gradient: what undoes `forward`, except for a first channel that cannot be undone.
  MeteredVector<Segment> back = {};
  /// The adjoint of that channel, which leaves values and tangents as they are.
  MeteredVector<Segment> first_adjoint = {};
};

/// One circuit as the sum meets it.
struct CircuitPlan {
  MeteredVector<Stage> stages;
  std::size_t written_gates = 0;
  bool is_unital = true;
  bool has_final_measurements = false;
  bool has_defined_gates = false;
  /// The logarithm to base 2 of the most that the circuit can multiply the operator norm of a sum by. It is 0 but in
  /// the Schrodinger direction, where a reset turns I into I + Z.
  double log_gain = 0;
  GateList gates = {};  ///< that the stages were folded from; kept only for PropagateOptions::checkpoint

  // For a gradient.
  std::size_t copy_period = 0;  ///< the sum is copied before each stage of one repeat in so many, or never if 0
  MeteredVector<VaryingAngle> varying_angles = {};
  std::size_t gradient_entries = 0;
  MeteredVector<ParameterUse> parameter_uses = {};
  std::size_t parameters = 0;

  bool keeps_copies(std::size_t repeat) const { return copy_period != 0 && repeat % copy_period == 0; }
};

/// All planning that does not depend on the sum.
struct RunPlan {
  RunPlan(const Circuit& circuit, const PropagateOptions& options, bool differentiates);

  /// The plan of a repeat, counted in the order that the sum meets them.
  const CircuitPlan& step_of(std::size_t repeat) const {
    return followed_step && repeat != final_repeat ? *followed_step : step;
  }

  /// The most by which a coefficient that was dropped within so many repeats can count in the value.
  double gain(std::size_t repeats) const;

  bool differentiates;
  std::size_t final_repeat;  ///< the one that acts on the state last
  QubitNumbering numbering;
  CircuitPlan step;
  std::optional<CircuitPlan> followed_step;  ///< of all other repeats, if `step` has final measurements
  std::optional<CircuitPlan> prepare;
};

}  // namespace coset::detail

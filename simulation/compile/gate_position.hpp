// Translates between a place in the folded segments and a count of lowered gates, which does not depend on the folding.
#pragma once

#include <coset/simulation/compile/run_plan.hpp>

#include <cstddef>
#include <optional>

namespace coset::detail {

/// A place in a circuit that has one stage and has kept its gates: its start, its end, or just before an operation.
struct GatePosition {
  std::size_t gates_done = 0;  ///< lowered gates, as the sum meets them
  std::size_t segment = 0;     ///< at the end, the number of segments
  std::size_t operation = 0;   ///< in that segment

  static GatePosition before(const CircuitPlan& circuit, std::size_t segment, std::size_t operation);
  static GatePosition end_of(const CircuitPlan& circuit);

  /// Nothing if there is no such place.
  static std::optional<GatePosition> after(const CircuitPlan& circuit, std::size_t gates_done);

  /// What takes a sum through the Cliffords that are pending here, or with `undo`, back again.
  Segment pending_cliffords(const CircuitPlan& circuit, bool undo) const;

  std::size_t operations_left_in_segment(const CircuitPlan& circuit) const;

  /// How many of the operations before it count towards PropagateOptions::max_terms_interval.
  std::size_t counted_operations(const CircuitPlan& circuit) const;
};

}  // namespace coset::detail

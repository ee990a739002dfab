// The truncation rule of docs/concepts.md, followed to the letter. It shares no code with the engine.
#pragma once

#include <vector>

#include "problem.hpp"

namespace coset::test {

struct GateByGateResult {
  std::vector<StepReport> steps;  ///< without seconds and bytes, and with only the meetings of rotations
  PauliSum sum;
  bool met_tie = false;  ///< whether `max_terms` had to choose among equal terms, which leaves the rest open
};

/// Takes rotations, the built-in gates that are one rotation, the built-in Cliffords without angles, channels, resets
/// and measurements. It refuses other gates and conditions, since their truncation depends on how they are lowered.
GateByGateResult propagate_gate_by_gate(const Problem& problem);

}  // namespace coset::test

// The truncation rule of docs/concepts.md, followed to the letter. It shares no code with the engine.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <vector>

namespace coset::test {

struct GateByGateResult {
  std::vector<StepReport> steps;  ///< without seconds and bytes
  PauliSum sum;
};

/// Takes rotations, the built-in gates that are one rotation, and the built-in Cliffords without angles. It refuses
/// other gates, since their truncation depends on how they are lowered.
GateByGateResult propagate_gate_by_gate(const Circuit& circuit, const PauliSum& observable,
                                        const PropagateOptions& options);

}  // namespace coset::test

// Checks of all engines against each other and against the oracles.
#pragma once

#include "../oracles/gate_by_gate.hpp"

namespace coset::test {

/// Checks that all engines under strain agree bit for bit, and returns what they gave.
PropagateResult run_everywhere(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options);

/// Checks each report and each term.
void check_same_run(const PropagateResult& result, const GateByGateResult& expected);

/// Checks all engines against the gate-by-gate oracle, and returns the oracle's sum.
PauliSum check_rule(const Problem& problem);
PauliSum check_rule(const NoisyCircuit& noisy, const PauliSum& observable, const PropagateOptions& options);

}  // namespace coset::test

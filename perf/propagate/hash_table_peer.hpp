#pragma once

#include <coset/simulation/propagate.hpp>

#include "workloads.hpp"

namespace coset::perf {

/// Pauli propagation as it is usually done: one pass over the sum for each gate, with a hash table to pair the terms
/// that the gate mixes. One thread, up to 384 qubits. Reports `value` and `terms`, under Coset's truncation rule.
StepReport propagate_with_hash_table(const Step& step, const Run& run, const std::string& state);

}  // namespace coset::perf

#pragma once

#include <cstddef>

#include "workloads.hpp"

namespace coset::perf {

/// `steps` copies of a step of rotations, in the order that Qiskit's transpiler leaves them in.
///
/// Qiskit holds a circuit as a graph of each qubit's start and gates, and writes it out by always taking the ready node
/// whose list of qubits is least. That runs ahead on the low qubits, many steps deep.
Step interleave(const Step& step, std::size_t steps);

}  // namespace coset::perf

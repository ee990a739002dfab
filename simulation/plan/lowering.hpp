#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/plan/gate_list.hpp>
#include <coset/simulation/plan/qubit_numbering.hpp>

namespace coset::detail {

/// Expands a circuit into rotations and Cliffords, on qubits as `numbering` numbers them.
GateList lower(const Circuit& circuit, QubitNumbering& numbering);

}  // namespace coset::detail

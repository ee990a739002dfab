#pragma once

#include <coset/simulation/plan/gate_list.hpp>

#include <cstddef>
#include <span>

namespace coset::detail {

/// Replaces the gates from `first` on by one Pauli rotation, if that is what their product is. They act on `qubits`.
///
/// One rotation among Cliffords that cancel is recognized at any width, and keeps its angle exactly. Any other spelling
/// is recognized on up to four qubits, by multiplying it out.
void collapse_to_single_rotation(GateList& gates, std::size_t first, std::span<const Qubit> qubits);

}  // namespace coset::detail

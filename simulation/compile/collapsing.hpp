#pragma once

#include <coset/simulation/model/gate_list.hpp>

#include <cstddef>
#include <span>

namespace coset::detail {

/// Replaces the gates from `first` on by one Pauli rotation, if that is what their product is. They act on `qubits`.
///
/// One rotation among Cliffords that cancel is recognized at any width, and keeps its angle exactly. Any other spelling
/// is recognized on up to four qubits, by multiplying it out.
void collapse_to_single_rotation(GateList& gates, std::size_t first, std::span<const Qubit> qubits);

/// Replaces the gates from `first` on, which act on one or two `qubits`, by one channel with their transfer matrix.
/// Leaves a single gate or a run of Cliffords as it is, since that is truncated once already.
void collapse_to_single_matrix(GateList& gates, std::size_t first, std::span<const Qubit> qubits);

}  // namespace coset::detail

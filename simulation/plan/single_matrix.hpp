#pragma once

#include <coset/simulation/plan/gate_list.hpp>

#include <cstddef>
#include <span>

namespace coset::detail {

/// Replaces the gates from `first` on, which act on one or two `qubits`, by one channel with their transfer matrix.
/// Leaves a single gate or a run of Cliffords as it is, since that is truncated once already.
void collapse_to_single_matrix(GateList& gates, std::size_t first, std::span<const Qubit> qubits);

}  // namespace coset::detail

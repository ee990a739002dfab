#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/pauli_sum.hpp>

#include <cstddef>

namespace coset {

/// One step of a product formula for exp(-i time hamiltonian), as Pauli rotations on `qubits` qubits. It is exact if
/// all terms commute. Otherwise its error is of order time^(order + 1).
///
/// - Order 1 applies the terms in their order: the first term acts on the state first.
/// - Order 2 goes through them forwards and then backwards, each way for half the time.
/// - Order 4 is Suzuki's formula, of five steps of order 2.
///
/// Neighbouring rotations about one string become one. Multiples of the identity, which only change the global phase,
/// and terms with a coefficient of 0 are left out.
///
/// Throws std::invalid_argument if `order` is not 1, 2 or 4, a term lies outside the qubits, or an angle is not finite.
Circuit trotter_step(const PauliSum& hamiltonian, std::size_t qubits, double time, int order);

}  // namespace coset

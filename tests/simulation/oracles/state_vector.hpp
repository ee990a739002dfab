#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/pauli_sum.hpp>

#include <string>
#include <vector>

#include "../support/random.hpp"
#include "gate_matrices.hpp"

namespace coset::test {

/// A dense simulator. Qubit q is bit q of an amplitude's index.
class StateVector {
 public:
  /// A basis state: a '0' or '1' for each qubit, qubit 0 first.
  explicit StateVector(const std::string& bits);

  /// A unit vector with random amplitudes. Operators that differ almost surely have different expectations in it.
  StateVector(std::size_t qubits, Random& random);

  const std::vector<Complex>& amplitudes() const { return amplitudes_; }

  /// Applies a circuit of built-in gates and rotations.
  StateVector& apply(const Circuit& circuit);

  double expectation(const PauliSum& observable) const;

 private:
  void apply(Pauli pauli, Qubit qubit);
  void rotate(const GateView& rotation);

  std::vector<Complex> amplitudes_;
};

}  // namespace coset::test

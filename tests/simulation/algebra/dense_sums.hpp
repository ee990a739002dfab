// Random sums, and their matrices as Kronecker products.
#pragma once

#include <coset/simulation/complex_pauli_sum.hpp>

#include <algorithm>
#include <vector>

#include "../oracles/gate_matrices.hpp"
#include "../support/random.hpp"

namespace coset::test {

/// Strings of up to `most_weight` factors, which may repeat.
inline PauliSum random_real_sum(Random& random, std::size_t qubits, std::size_t terms, std::size_t most_weight) {
  PauliSum sum;
  while (sum.size() < terms) {
    const PauliString string = random.string_on(random.qubits(random.below(most_weight + 1), qubits));
    sum.add(string, random.between(-1, 1));
  }
  return sum;
}

inline ComplexPauliSum random_complex_sum(Random& random, std::size_t qubits, std::size_t terms) {
  const PauliSum real = random_real_sum(random, qubits, terms, qubits);
  ComplexPauliSum sum;
  for (std::size_t term = 0; term < terms; ++term) {
    sum.add(real.string(term), {real.coefficient(term), random.between(-1, 1)});
  }
  return sum;
}

/// a + factor b
inline Matrix plus(Matrix a, Complex factor, const Matrix& b) {
  for (std::size_t row = 0; row < a.size(); ++row) {
    for (std::size_t column = 0; column < a.size(); ++column) a[row][column] += factor * b[row][column];
  }
  return a;
}

inline Matrix dense(const ComplexPauliSum& sum, std::size_t qubits) {
  Matrix matrix(std::size_t{1} << qubits, std::vector<Complex>(std::size_t{1} << qubits));
  for (std::size_t term = 0; term < sum.size(); ++term) {
    std::vector<Pauli> paulis(qubits, Pauli::I);
    for (const auto [qubit, pauli] : sum.string(term)) paulis.at(qubit) = pauli;
    matrix = plus(matrix, sum.coefficient(term), pauli_matrix(paulis));
  }
  return matrix;
}

inline double largest_difference(const Matrix& a, const Matrix& b) {
  double largest = 0;
  for (const std::vector<Complex>& row : plus(a, -1, b)) {
    for (const Complex entry : row) largest = std::max(largest, std::abs(entry));
  }
  return largest;
}

/// The Heisenberg model on a ring, bond by bond.
inline PauliSum heisenberg_ring(Qubit qubits) {
  PauliSum sum;
  for (Qubit qubit = 0; qubit < qubits; ++qubit) {
    for (const Pauli pauli : {Pauli::X, Pauli::Y, Pauli::Z}) {
      sum.add(PauliString(std::vector<PauliFactor>{{qubit, pauli}, {(qubit + 1) % qubits, pauli}}), 1);
    }
  }
  return sum;
}

}  // namespace coset::test

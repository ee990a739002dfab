#pragma once

#include <vector>

#include "problem.hpp"

namespace coset::test {

/// A dense simulator of noisy circuits. Channels are linear, so it takes any Hermitian operator, not only a state.
class DensityMatrix {
 public:
  DensityMatrix(std::size_t qubits, const ProductState& state);
  DensityMatrix(std::size_t qubits, const PauliSum& sum);

  /// Follows each value of the classical bits apart, and adds them up at the end.
  DensityMatrix& apply(const NoisyCircuit& noisy);

  /// The trace of the product of both.
  double expectation(const DensityMatrix& other) const;

 private:
  /// The bits of an entry's index are those of its column, then those of its row.
  using Entries = std::vector<Complex>;

  void add_product(const std::vector<Matrix>& factors, double coefficient);
  void add_conjugated(const Entries& source, const Matrix& kraus, std::span<const Qubit> qubits, Entries& total) const;
  Entries through_gate(Entries entries, const NoisyCircuit& noisy, std::size_t position) const;

  std::size_t qubits_;
  Entries entries_;
};

/// The value after each repeat, with no truncation.
std::vector<double> exact_values(const Problem& problem);

}  // namespace coset::test

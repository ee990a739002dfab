// Each kind of Channel beside its textbook Kraus operators.
#pragma once

#include <coset/simulation/channel.hpp>

#include <vector>

#include "gate_matrices.hpp"

namespace coset::test {

using KrausSet = std::vector<Matrix>;

/// Rows of tr(P_i E(P_j)) / 2^n, with the operators in the order I, X, Y, Z.
using TransferMatrix = std::vector<std::vector<double>>;

/// Entries within rounding of a whole number are that number.
TransferMatrix transfer_matrix_of(const KrausSet& operators);

/// A Channel, which cannot be looked into, and what it must do.
struct KnownChannel {
  Channel channel;
  std::vector<KrausSet> parts;  ///< in the order that they act; each counts as a gate
  bool is_pauli = false;

  static KnownChannel unitary(const Matrix& matrix);
  static KnownChannel kraus(const KrausSet& operators);
  static KnownChannel transfer_matrix(const KrausSet& operators);
  static KnownChannel pauli(std::size_t qubits, const PauliSum& errors);
  static KnownChannel pauli_lindblad(std::size_t qubits, const PauliSum& generators);
  static KnownChannel depolarizing(double p, std::size_t qubits = 1);
  static KnownChannel dephasing(double p);
  static KnownChannel amplitude_damping(double gamma, double excited_population = 0);
};

}  // namespace coset::test

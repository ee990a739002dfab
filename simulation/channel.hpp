#pragma once

#include <coset/simulation/pauli_sum.hpp>

#include <complex>
#include <cstddef>
#include <memory>
#include <vector>

namespace coset {

namespace detail {
struct ChannelForm;
}

/// A completely positive, trace-preserving map on a few qubits, numbered from 0. Circuit::apply places it. It counts as
/// one gate, with one truncation after it. Copies are cheap.
///
/// Matrices are listed row by row, and the channel's qubit 0 is the leftmost factor of a tensor product: the most
/// significant bit of an index. Qiskit's matrices have it the other way round.
///
/// Each function throws std::invalid_argument, naming the cause, for a matrix of the wrong size, for one that misses
/// what it claims to be by more than `tolerance`, and for a number that is out of range or not finite.
class Channel {
 public:
  using Matrix = std::vector<std::complex<double>>;

  static constexpr double tolerance = 1e-8;

  /// A unitary on one or two qubits.
  static Channel unitary(const Matrix& matrix);

  /// rho becomes the sum of K rho K^H, on one or two qubits.
  static Channel kraus(const std::vector<Matrix>& operators);

  /// The Pauli transfer matrix R[i][j] = tr(P_i E(P_j)) / 2^n on one or two qubits, with the operators in the order
  /// I, X, Y, Z.
  static Channel transfer_matrix(const std::vector<double>& matrix);

  /// Each string of `errors` is applied with its coefficient as the probability, and nothing happens otherwise. All
  /// errors must be products of at most eight strings, as they are on four qubits or fewer.
  static Channel pauli(std::size_t qubits, const PauliSum& errors);

  /// exp(L), where L(rho) is the sum of rate (P rho P - rho) over the terms of `generators`. Each term counts as a
  /// gate.
  static Channel pauli_lindblad(std::size_t qubits, const PauliSum& generators);

  /// rho becomes (1 - p) rho + p I / 2^n, on one to four qubits, as in Qiskit. `p` may reach 4^n / (4^n - 1).
  static Channel depolarizing(double p, std::size_t qubits = 1);

  /// Z with probability `p`.
  static Channel dephasing(double p);

  /// With probability `gamma` the qubit relaxes to a state that has `excited_population` in |1>.
  static Channel amplitude_damping(double gamma, double excited_population = 0);

  std::size_t qubits() const;

 private:
  friend detail::ChannelForm;
  explicit Channel(detail::ChannelForm form);

  std::shared_ptr<const detail::ChannelForm> form_;
};

}  // namespace coset

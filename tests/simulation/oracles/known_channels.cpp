#include "known_channels.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace coset::test {
namespace {

template <class Entry>
std::vector<Entry> flattened(const std::vector<std::vector<Entry>>& rows) {
  std::vector<Entry> entries;
  for (const auto& row : rows) entries.insert(entries.end(), row.begin(), row.end());
  return entries;
}

/// The matrices of all strings, in the order of a transfer matrix.
std::vector<Matrix> all_strings(std::size_t qubits) {
  constexpr std::array order{Pauli::I, Pauli::X, Pauli::Y, Pauli::Z};
  std::vector<Matrix> strings;
  for (std::size_t code = 0; code < std::size_t{1} << 2 * qubits; ++code) {
    std::vector<Pauli> paulis(qubits);
    for (std::size_t qubit = 0; qubit < qubits; ++qubit) paulis[qubit] = order[code >> 2 * (qubits - 1 - qubit) & 3];
    strings.push_back(pauli_matrix(paulis));
  }
  return strings;
}

/// `string` with this probability.
Matrix error(std::size_t qubits, PauliStringView string, double probability) {
  std::vector<Pauli> paulis(qubits);
  for (const PauliFactor& factor : string) paulis.at(factor.qubit) = factor.pauli;
  return scaled(std::sqrt(std::max(probability, 0.0)), pauli_matrix(paulis));
}

double trace_of_product(const Matrix& left, const Matrix& right) {
  double trace = 0;
  for (std::size_t row = 0; row < left.size(); ++row) {
    for (std::size_t k = 0; k < left.size(); ++k) trace += (left[row][k] * right[k][row]).real();
  }
  return trace;
}

}  // namespace

TransferMatrix transfer_matrix_of(const KrausSet& operators) {
  const std::size_t size = operators.front().size();
  const std::vector<Matrix> strings = all_strings(std::countr_zero(size));
  TransferMatrix matrix(strings.size(), std::vector<double>(strings.size()));
  for (const Matrix& kraus : operators) {
    for (std::size_t column = 0; column < strings.size(); ++column) {
      const Matrix image = product(kraus, product(strings[column], adjoint(kraus)));
      for (std::size_t row = 0; row < strings.size(); ++row) {
        matrix[row][column] += trace_of_product(strings[row], image) / static_cast<double>(size);
      }
    }
  }
  for (auto& row : matrix) {
    for (double& entry : row) entry = std::abs(entry - std::round(entry)) < 1e-14 ? std::round(entry) : entry;
  }
  return matrix;
}

KnownChannel KnownChannel::unitary(const Matrix& matrix) { return {Channel::unitary(flattened(matrix)), {{matrix}}}; }

KnownChannel KnownChannel::kraus(const KrausSet& operators) {
  std::vector<Channel::Matrix> listed;
  listed.reserve(operators.size());
  for (const Matrix& matrix : operators) listed.push_back(flattened(matrix));
  return {Channel::kraus(listed), {operators}};
}

KnownChannel KnownChannel::transfer_matrix(const KrausSet& operators) {
  return {Channel::transfer_matrix(flattened(transfer_matrix_of(operators))), {operators}};
}

KnownChannel KnownChannel::pauli(std::size_t qubits, const PauliSum& errors) {
  KrausSet operators;
  double rest = 1;
  for (std::size_t term = 0; term < errors.size(); ++term) {
    operators.push_back(error(qubits, errors.string(term), errors.coefficient(term)));
    rest -= errors.coefficient(term);
  }
  operators.push_back(error(qubits, {}, rest));
  return {Channel::pauli(qubits, errors), {operators}, true};
}

KnownChannel KnownChannel::pauli_lindblad(std::size_t qubits, const PauliSum& generators) {
  std::vector<KrausSet> parts;
  for (std::size_t term = 0; term < generators.size(); ++term) {
    // The chance that a Poisson process of this rate has an odd number of events.
    const double odd = std::exp(-generators.coefficient(term)) * std::sinh(generators.coefficient(term));
    parts.push_back({error(qubits, generators.string(term), odd), error(qubits, {}, 1 - odd)});
  }
  return {Channel::pauli_lindblad(qubits, generators), parts, true};
}

KnownChannel KnownChannel::depolarizing(double p, std::size_t qubits) {
  // The mean of P rho P over all strings is I / 2^n.
  KrausSet operators = all_strings(qubits);
  const double each = p / static_cast<double>(operators.size());
  for (Matrix& matrix : operators) matrix = scaled(std::sqrt(each), matrix);
  operators.front() = error(qubits, {}, 1 - p + each);
  return {Channel::depolarizing(p, qubits), {operators}, true};
}

KnownChannel KnownChannel::dephasing(double p) {
  return {Channel::dephasing(p), {{error(1, PauliString("Z0").factors(), p), error(1, {}, 1 - p)}}, true};
}

KnownChannel KnownChannel::amplitude_damping(double gamma, double excited_population) {
  const double jump = std::sqrt(gamma);
  const double stay = std::sqrt(1 - gamma);
  const double down = std::sqrt(1 - excited_population);
  const double up = std::sqrt(excited_population);
  const KrausSet operators{scaled(down, {{1, 0}, {0, stay}}), scaled(down, {{0, jump}, {0, 0}}),
                           scaled(up, {{stay, 0}, {0, 1}}), scaled(up, {{0, 0}, {jump, 0}})};
  return {Channel::amplitude_damping(gamma, excited_population), {operators}};
}

}  // namespace coset::test

#include <coset/simulation/model/channel_form.hpp>

#include <cmath>
#include <utility>

namespace coset::detail {

ChannelPart ChannelPart::of_matrix(std::size_t qubits, std::vector<double> values) {
  constexpr double rounding = 2e-15;
  ChannelPart part{true, {}, std::move(values)};
  for (Qubit qubit = 0; qubit < qubits; ++qubit) {
    for (const Pauli pauli : {Pauli::X, Pauli::Z}) part.probes.emplace_back(std::vector{PauliFactor{qubit, pauli}});
  }
  const std::size_t size = part.size();
  for (std::size_t at = 0; at < size * size; ++at) {
    if (std::abs(part.values[at]) <= rounding) part.values[at] = 0;
    part.is_diagonal = part.is_diagonal && (part.values[at] == 0 || at / size == at % size);
  }
  if (!part.is_diagonal) return part;

  // The X probe sees the Z bit of a key, and the other way round.
  std::vector<double> factors(size);
  for (std::size_t key = 0; key < size; ++key) factors[(key & 5) << 1 | (key >> 1 & 5)] = part.values[key * (size + 1)];
  part.values = std::move(factors);
  return part;
}

bool ChannelPart::is_unital() const {
  for (const std::vector<double>* matrix : {&values, &adjoint_values}) {
    for (std::size_t key = 1; key < size() && !is_diagonal && !matrix->empty(); ++key) {
      if ((*matrix)[key] != 0 || (*matrix)[key * size()] != 0) return false;
    }
  }
  return true;
}

ChannelPart ChannelPart::transposed() const {
  ChannelPart result = *this;
  for (std::size_t at = 0; at < values.size() && !is_diagonal; ++at) {
    result.values[at] = values[at % size() * size() + at / size()];
  }
  return result;
}

namespace {

using Complex = std::complex<double>;

/// The one entry in a column of the Pauli operator with a key.
struct Entry {
  std::size_t row;
  Complex value;
};

Entry pauli_entry(std::size_t qubits, std::size_t key, std::size_t column) {
  Entry entry{column, 1};
  for (std::size_t qubit = 0; qubit < qubits; ++qubit) {
    const std::size_t bit = std::size_t{1} << (qubits - 1 - qubit);
    const std::size_t pauli = key >> 2 * qubit & 3;
    if ((pauli & 1) != 0) entry.row ^= bit;
    if ((pauli & 2) != 0 && (column & bit) != 0) entry.value = -entry.value;
    if (pauli == 3) entry.value *= Complex(0, 1);
  }
  return entry;
}

/// By Cholesky's method, in place.
bool is_positive_definite(std::vector<Complex>& matrix, std::size_t size) {
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    const double diagonal = matrix[pivot * size + pivot].real();
    if (!(diagonal > 0)) return false;
    for (std::size_t row = pivot + 1; row < size; ++row) {
      const Complex factor = matrix[row * size + pivot] / diagonal;
      for (std::size_t column = pivot + 1; column < size; ++column) {
        matrix[row * size + column] -= factor * matrix[pivot * size + column];
      }
    }
  }
  return true;
}

}  // namespace

std::vector<double> transfer_matrix_of(std::size_t qubits, std::span<const Channel::Matrix> kraus) {
  const std::size_t width = std::size_t{1} << qubits;
  const std::size_t size = width * width;
  std::vector<double> transfer(size * size);
  for (std::size_t at = 0; at < transfer.size(); ++at) {
    // tr(P_from K P_to K^H)
    Complex trace = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const Entry from = pauli_entry(qubits, at / size, i);
      for (std::size_t j = 0; j < width; ++j) {
        const Entry to = pauli_entry(qubits, at % size, j);
        for (const Channel::Matrix& k : kraus) {
          trace += from.value * k[i * width + to.row] * to.value * std::conj(k[from.row * width + j]);
        }
      }
    }
    transfer[at] = trace.real() / static_cast<double>(width);
  }
  return transfer;
}

bool is_completely_positive(std::size_t qubits, std::span<const double> transfer, double tolerance) {
  const std::size_t width = std::size_t{1} << qubits;
  const std::size_t size = width * width;
  std::vector<Complex> choi(size * size);
  for (std::size_t at = 0; at < transfer.size(); ++at) {
    for (std::size_t column = 0; column < size; ++column) {
      const Entry output = pauli_entry(qubits, at / size, column / width);
      const Entry input = pauli_entry(qubits, at % size, column % width);
      choi[(output.row * width + input.row) * size + column] +=
          transfer[at] * output.value * std::conj(input.value) / static_cast<double>(size);
    }
  }
  for (std::size_t i = 0; i < size; ++i) choi[i * size + i] += tolerance;
  return is_positive_definite(choi, size);
}

}  // namespace coset::detail

#include <coset/simulation/plan/channel_form.hpp>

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

}  // namespace coset::detail

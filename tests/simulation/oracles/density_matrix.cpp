#include "density_matrix.hpp"

#include <algorithm>

namespace coset::test {

DensityMatrix::DensityMatrix(std::size_t qubits, const ProductState& state)
    : qubits_(qubits), entries_(std::size_t{1} << 2 * qubits) {
  std::vector<Matrix> factors;
  for (std::size_t qubit = 0; qubit < qubits; ++qubit) {
    const auto [x, y, z] = state[qubit];
    factors.push_back(scaled(0.5, {{1 + z, Complex(x, -y)}, {Complex(x, y), 1 - z}}));
  }
  add_product(factors, 1);
}

DensityMatrix::DensityMatrix(std::size_t qubits, const PauliSum& sum)
    : qubits_(qubits), entries_(std::size_t{1} << 2 * qubits) {
  for (std::size_t term = 0; term < sum.size(); ++term) {
    std::vector<Matrix> factors(qubits, Matrix{{1, 0}, {0, 1}});
    for (const PauliFactor& factor : sum.string(term)) factors.at(factor.qubit) = pauli_matrix({&factor.pauli, 1});
    add_product(factors, sum.coefficient(term));
  }
}

DensityMatrix& DensityMatrix::apply(const NoisyCircuit& noisy) {
  using Bits = std::vector<bool>;
  std::map<Bits, Entries> branches{{Bits(noisy.circuit.bits()), entries_}};
  const Matrix nothing{{1}};
  for (std::size_t position = 0; position < noisy.circuit.size(); ++position) {
    const GateView gate = noisy.circuit[position];
    std::map<Bits, Entries> next;
    for (const auto& branch : branches) {
      Bits bits = branch.first;
      if (!std::ranges::all_of(gate.condition, [&](BitValue wanted) { return bits[wanted.bit] == wanted.value; })) {
        add_conjugated(branch.second, nothing, {}, next[bits]);
      } else if (gate.bit) {
        for (const bool outcome : {false, true}) {
          bits[*gate.bit] = outcome;
          add_conjugated(branch.second, noisy.channel_at(position)->parts[0][outcome], gate.qubits, next[bits]);
        }
      } else {
        next[bits] = through_gate(branch.second, noisy, position);
      }
    }
    branches = std::move(next);
  }
  entries_.clear();
  for (const auto& branch : branches) add_conjugated(branch.second, nothing, {}, entries_);
  return *this;
}

double DensityMatrix::expectation(const DensityMatrix& other) const {
  double trace = 0;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    trace += (entries_[index] * std::conj(other.entries_[index])).real();
  }
  return trace;
}

void DensityMatrix::add_product(const std::vector<Matrix>& factors, double coefficient) {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    Complex entry = coefficient;
    for (std::size_t qubit = 0; qubit < qubits_ && entry != 0.0; ++qubit) {
      entry *= factors[qubit][index >> (qubits_ + qubit) & 1][index >> qubit & 1];
    }
    entries_[index] += entry;
  }
}

void DensityMatrix::add_conjugated(const Entries& source, const Matrix& kraus, std::span<const Qubit> qubits,
                                   Entries& total) const {
  std::vector<Qubit> row_bits(qubits.begin(), qubits.end());
  for (Qubit& bit : row_bits) bit += qubits_;
  Matrix conjugate = kraus;
  for (auto& row : conjugate) {
    for (Complex& entry : row) entry = std::conj(entry);
  }
  const Entries image = applied(conjugate, qubits, applied(kraus, row_bits, source));
  total.resize(image.size());
  std::ranges::transform(total, image, total.begin(), std::plus());
}

DensityMatrix::Entries DensityMatrix::through_gate(Entries entries, const NoisyCircuit& noisy,
                                                   std::size_t position) const {
  const GateView gate = noisy.circuit[position];
  const KnownChannel* channel = noisy.channel_at(position);
  for (const KrausSet& part : channel ? channel->parts : std::vector<KrausSet>{KrausSet{gate_matrix(gate)}}) {
    Entries total;
    for (const Matrix& kraus : part) add_conjugated(entries, kraus, gate.qubits, total);
    entries = std::move(total);
  }
  return entries;
}

std::vector<double> exact_values(const Problem& problem) {
  const std::size_t qubits = problem.noisy.circuit.qubits();
  DensityMatrix state(qubits, problem.options.state);
  if (problem.prepare) state.apply(*problem.prepare);
  DensityMatrix sum(qubits, problem.observable);
  DensityMatrix& moving = problem.options.direction == Direction::schrodinger ? sum : state;
  std::vector<double> values(problem.options.repeat);
  for (double& value : values) {
    moving.apply(problem.noisy);
    value = state.expectation(sum);
  }
  return values;
}

}  // namespace coset::test

#include "state_vector.hpp"

#include <array>
#include <cmath>

namespace coset::test {

StateVector::StateVector(const std::string& bits) : amplitudes_(std::size_t{1} << bits.size()) {
  std::size_t index = 0;
  for (std::size_t qubit = 0; qubit < bits.size(); ++qubit) index |= std::size_t{bits[qubit] == '1'} << qubit;
  amplitudes_[index] = 1;
}

StateVector::StateVector(std::size_t qubits, Random& random) : amplitudes_(std::size_t{1} << qubits) {
  double squares = 0;
  for (Complex& amplitude : amplitudes_) {
    amplitude = Complex{random.between(-1, 1), random.between(-1, 1)};
    squares += std::norm(amplitude);
  }
  for (Complex& amplitude : amplitudes_) amplitude /= std::sqrt(squares);
}

StateVector& StateVector::apply(const Circuit& circuit) {
  for (std::size_t index = 0; index < circuit.size(); ++index) {
    const GateView gate = circuit[index];
    if (gate.name == "rotation") {
      rotate(gate);
    } else {
      amplitudes_ = applied(gate_matrix(gate), gate.qubits, amplitudes_);
    }
  }
  return *this;
}

double StateVector::expectation(const PauliSum& observable) const {
  double total = 0;
  for (std::size_t term = 0; term < observable.size(); ++term) {
    StateVector image = *this;
    for (const PauliFactor& factor : observable.string(term)) image.apply(factor.pauli, factor.qubit);
    for (std::size_t index = 0; index < amplitudes_.size(); ++index) {
      total += observable.coefficient(term) * (std::conj(amplitudes_[index]) * image.amplitudes_[index]).real();
    }
  }
  return total;
}

void StateVector::apply(Pauli pauli, Qubit qubit) {
  const auto matrix_of = [](Pauli one) { return pauli_matrix({&one, 1}); };
  static const std::array matrices{matrix_of(Pauli{0}), matrix_of(Pauli{1}), matrix_of(Pauli{2}), matrix_of(Pauli{3})};
  amplitudes_ = applied(matrices.at(static_cast<std::size_t>(pauli)), {&qubit, 1}, amplitudes_);
}

void StateVector::rotate(const GateView& rotation) {
  StateVector image = *this;
  for (std::size_t factor = 0; factor < rotation.qubits.size(); ++factor) {
    image.apply(rotation.axis[factor], rotation.qubits[factor]);
  }
  const double half = rotation.angles[0] / 2;
  for (std::size_t index = 0; index < amplitudes_.size(); ++index) {
    amplitudes_[index] = std::cos(half) * amplitudes_[index] + Complex(0, -std::sin(half)) * image.amplitudes_[index];
  }
}

}  // namespace coset::test

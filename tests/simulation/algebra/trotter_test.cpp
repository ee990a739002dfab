#include <doctest/doctest.h>

#include <coset/simulation/trotter.hpp>

#include <cmath>
#include <stdexcept>

#include "dense_sums.hpp"

namespace coset::test {
namespace {

/// exp(-i time hamiltonian), by its series.
Matrix exact_evolution(const PauliSum& hamiltonian, std::size_t qubits, double time) {
  const Matrix generator = dense(hamiltonian, qubits);
  Matrix term = dense({{"I", 1}}, qubits);
  Matrix total = term;
  for (int power = 1; power < 40; ++power) {
    term = plus(dense({}, qubits), Complex(0, -time / power), product(generator, term));
    total = plus(total, 1, term);
  }
  return total;
}

Matrix unitary_of(const Circuit& circuit) {
  Matrix total = dense({{"I", 1}}, circuit.qubits());
  for (std::size_t at = 0; at < circuit.size(); ++at) {
    const GateView gate = circuit[at];
    std::vector<Pauli> axis(circuit.qubits(), Pauli::I);
    for (std::size_t i = 0; i < gate.qubits.size(); ++i) axis[gate.qubits[i]] = gate.axis[i];
    const Matrix rotation = plus(dense({{"I", std::cos(gate.angles[0] / 2)}}, circuit.qubits()),
                                 Complex(0, -std::sin(gate.angles[0] / 2)), pauli_matrix(axis));
    total = product(rotation, total);
  }
  return total;
}

double step_error(const PauliSum& hamiltonian, double time, int order) {
  const std::size_t qubits = hamiltonian.qubits();
  return largest_difference(unitary_of(trotter_step(hamiltonian, qubits, time, order)),
                            exact_evolution(hamiltonian, qubits, time));
}

TEST_CASE("the error of a Trotter step falls with the power order + 1 of its time") {
  const PauliSum three_qubits{{"X0 X1", 0.7}, {"Y1 Z2", -0.4}, {"Z0", 0.9}, {"X2", 0.3}, {"Y0 Y1 Y2", 0.6}};
  for (const PauliSum& hamiltonian : {PauliSum{{"X0", 1}, {"Z0", 1}}, three_qubits}) {
    for (const int order : {1, 2, 4}) {
      CAPTURE(order);
      const double power = std::log2(step_error(hamiltonian, 0.04, order) / step_error(hamiltonian, 0.02, order));
      CHECK(std::abs(power - (order + 1)) < 0.05);
    }
  }
}

TEST_CASE("a Trotter step of commuting terms is exact") {
  for (const int order : {1, 2, 4}) {
    CHECK(step_error({{"X0 X1", 0.7}, {"Z0 Z1", -1.1}, {"Y0 Y1", 0.2}, {"X0 X1", 0.1}}, -1.3, order) < 1e-13);
  }
}

TEST_CASE("the exponential of X + Z is two open rotations, in the order of the terms") {
  const Circuit step = trotter_step({{"X0", 1}, {"Z0", 0.5}}, 3, 0.25, 1);
  CHECK(step.qubits() == 3);
  REQUIRE(step.size() == 2);
  CHECK((step[0].axis[0] == Pauli::X && step[0].angles[0] == 0.5));
  CHECK((step[1].axis[0] == Pauli::Z && step[1].angles[0] == 0.25));
}

TEST_CASE("neighbouring rotations about one string merge, also across constants and zeros") {
  const PauliSum hamiltonian{{"X0", 1}, {"I", 3}, {"Y1", 0}, {"X0", 2}, {"Z0", 1}, {"Z1", 1}};
  CHECK(trotter_step(hamiltonian, 2, 0.1, 1).size() == 3);
  CHECK(trotter_step(hamiltonian, 2, 0.1, 2).size() == 5);
  CHECK(trotter_step(hamiltonian, 2, 0.1, 4).size() == 21);
  CHECK(trotter_step({{"I", 1}}, 2, 0.1, 4).size() == 0);
}

TEST_CASE("a Trotter step refuses what it cannot mean") {
  const PauliSum hamiltonian{{"X2", 1e300}};
  CHECK_THROWS_WITH_AS(trotter_step(hamiltonian, 3, 1, 3), "the order of a Trotter step must be 1, 2 or 4, not 3",
                       std::invalid_argument);
  CHECK_THROWS_WITH_AS(trotter_step(hamiltonian, 2, 1, 1),
                       "the Hamiltonian acts on qubit 2, but the number of qubits is 2", std::invalid_argument);
  CHECK_THROWS_WITH_AS(trotter_step(hamiltonian, 3, 1e300, 1),
                       "the time multiplied by the coefficient of X2 is too large", std::invalid_argument);
  CHECK_THROWS_AS(trotter_step({}, 3, NAN, 1), std::invalid_argument);
}

}  // namespace
}  // namespace coset::test

// Untruncated runs against the dense simulator.
#include <doctest/doctest.h>

#include <cmath>

#include "oracles/gate_by_gate.hpp"
#include "oracles/state_vector.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

/// Generic multiples of X, Y and Z on each qubit. A unitary is fixed, up to a phase, by what it does to these.
PauliSum one_qubit_operators(Random& random, std::size_t width) {
  PauliSum sum;
  for (Qubit qubit = 0; qubit < width; ++qubit) {
    for (const Pauli pauli : {Pauli::X, Pauli::Y, Pauli::Z}) {
      sum.add(PauliString(std::vector{PauliFactor{qubit, pauli}}), random.between(0.5, 1.5));
    }
  }
  return sum;
}

TEST_CASE("every built-in gate acts as its textbook matrix") {
  Random random(1);
  for (const auto& entry : textbook_gates()) {
    const std::string& name = entry.first;
    const TextbookGate& gate = entry.second;
    CAPTURE(name);
    REQUIRE(Circuit().find_gate(name) == GateSignature{gate.qubits, gate.angles});
    for (int trial = 0; trial < (gate.angles == 0 ? 2 : 12); ++trial) {
      CAPTURE(trial);
      const std::size_t width = gate.qubits + 1;
      const std::vector<Qubit> qubits = random.qubits(gate.qubits, width);
      const Circuit circuit = Circuit(width).add(name, qubits, random_angles(random, gate.angles, trial >= 2));
      const PauliSum observable = one_qubit_operators(random, width);
      const StateVector state(width, random);
      const double expected = StateVector(state).apply(circuit).expectation(observable);
      for (const Engine& engine : public_engines()) {
        CAPTURE(engine.name);
        CHECK(std::abs(state.expectation(engine(circuit, observable).sum.to_pauli_sum()) - expected) < 1e-10);
      }
    }
  }
}

TEST_CASE("random circuits give the dense simulator's value after each repeat, and its operator at the end") {
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t width = 1 + seed % 6;
    const Circuit circuit = circuit_of_all_kinds(random, width, 20);
    const PauliSum observable = local_observable(random, width, 4);
    const PropagateOptions options{.repeat = 1 + random.below(3), .cutoff = 0, .state = random.basis_state(width)};

    StateVector basis_state(*options.state.labels());
    const StateVector generic_state(width, random);
    StateVector evolved = generic_state;
    std::vector<double> values;
    for (std::size_t step = 0; step < options.repeat; ++step) {
      values.push_back(basis_state.apply(circuit).expectation(observable));
      evolved.apply(circuit);
    }
    for (const Engine& engine : all_engines()) {
      CAPTURE(engine.name);
      const PropagateResult result = engine(circuit, observable, options);
      REQUIRE(result.steps.size() == options.repeat);
      for (std::size_t step = 0; step < options.repeat; ++step) {
        CHECK(std::abs(result.steps[step].value - values[step]) < 1e-11);
      }
      CHECK(std::abs(generic_state.expectation(result.sum.to_pauli_sum()) - evolved.expectation(observable)) < 1e-11);
      CHECK(result.dropped_l1 == 0);
    }
  }
}

TEST_CASE("the dropped L1 norm bounds the error of a truncated run") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Circuit circuit = scattered_rotations(random, 10, 60, 0.3);
    const PauliSum observable = local_observable(random, 10, 3);
    const double exact = StateVector(std::string(10, '0')).apply(circuit).expectation(observable);
    const PropagateResult result = public_engines().back()(circuit, observable, {.cutoff = 1e-6});
    CHECK(result.dropped_l1 > 0);
    CHECK(result.dropped_l1 < 0.2);
    CHECK(std::abs(result.value - exact) <= result.dropped_l1);
  }
}

TEST_CASE("defined gates act as their bodies, with their own qubits and angles") {
  const Expression first = Expression::parameter(0);
  const Expression second = Expression::parameter(1);
  Circuit defined(4);
  defined.define({"inner", {2, 1}, {{"ry", {1}, {first / 2}}, {"cx", {1, 0}}, {"rx", {0}, {-first}}}});
  defined.define({"outer", {3, 2}, {{"inner", {2, 0}, {first * second}}, {"h", {1}}, {"inner", {1, 2}, {second}}}});
  defined.add("h", {2});
  defined.define({"h", {1, 0}, {{"t", {0}}, {"h", {0}}}});  // hides the built-in gate only from here on
  defined.add("outer", {3, 0, 2}, {0.5, 1.4}).add("h", {3});

  Circuit written(4);
  written.add("h", {2});
  written.add("ry", {3}, {0.35}).add("cx", {3, 2}).add("rx", {2}, {-0.7}).add("h", {0});
  written.add("ry", {2}, {0.7}).add("cx", {2, 0}).add("rx", {0}, {-1.4});
  written.add("t", {3}).add("h", {3});

  Random random(2);
  const PauliSum observable = one_qubit_operators(random, 4);
  const StateVector state(4, random);
  const double expected = StateVector(state).apply(written).expectation(observable);
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    CHECK(std::abs(state.expectation(engine(defined, observable).sum.to_pauli_sum()) - expected) < 1e-10);
  }
}

TEST_CASE("the two oracles agree with each other") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Circuit circuit = mostly_cliffords(random, 4, 15, 3);
    const PauliSum observable = local_observable(random, 4, 3);
    const StateVector state(4, random);
    const PauliSum propagated = propagate_gate_by_gate({circuit, observable, {.cutoff = 0}}).sum;
    CHECK(std::abs(state.expectation(propagated) - StateVector(state).apply(circuit).expectation(observable)) < 1e-10);
  }
}

}  // namespace
}  // namespace coset::test

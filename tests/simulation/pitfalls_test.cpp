// Small cases of the kinds that Pauli propagators get wrong: signs, gate order, the moment of truncation, and width.
#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

using std::numbers::pi;

/// Checks, on every engine, what the observable becomes and its value.
void check_result(const Circuit& circuit, const PauliSum& observable, const PauliSum& becomes, double value,
                  const PropagateOptions& options = {}) {
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    const PropagateResult result = engine(circuit, observable, options);
    CHECK(difference(result.sum.to_pauli_sum(), becomes, 1e-15) == "");
    CHECK(result.terms == becomes.size());
    CHECK(std::abs(result.value - value) <= 1e-15);
  }
}

TEST_CASE("Y flips Z") { check_result(Circuit(1).add("y", {0}), {{"Z0", 1}}, {{"Z0", -1}}, -1); }

TEST_CASE("RZZ(pi/2) turns X0 into -Y0 Z1") {
  check_result(Circuit(2).add("rzz", {0, 1}, {pi / 2}), {{"X0", 1}}, {{"Y0 Z1", -1}}, 0);
}

TEST_CASE("an angle above pi/2 keeps the signs of its sine and cosine") {
  const double c = std::cos(2.0);
  const double s = std::sin(2.0);
  check_result(Circuit(1).add("rx", {0}, {2.0}), {{"Y0", 1}, {"Z0", 1}}, {{"Y0", c + s}, {"Z0", c - s}}, c - s);
}

TEST_CASE("gates act on the state in the order they were added") {
  check_result(Circuit(1).add("h", {0}).add("s", {0}), {{"Y0", 1}}, {{"Z0", 1}}, 1);
}

TEST_CASE("a sum may lose all its terms, and later gates and repeats still run") {
  const Circuit circuit = Circuit(2).add("ry", {0}, {0.2}).add("cx", {0, 1}).add("rx", {0}, {pi / 4});
  const PropagateOptions options{.repeat = 3, .cutoff = 0.8};
  check_result(circuit, {{"Z0", 1}}, {}, 0, options);
  for (const Engine& engine : all_engines()) {
    const PropagateResult result = engine(circuit, {{"Z0", 1}}, options);
    CHECK(result.steps.size() == 3);
    CHECK(result.dropped_l1 == doctest::Approx(std::numbers::sqrt2).epsilon(1e-12));
    CHECK(result.dropped_l2 == doctest::Approx(1).epsilon(1e-12));
  }
}

TEST_CASE("the cutoff can drop a term and keep its offspring") {
  check_result(Circuit(1).add("rx", {0}, {1.2}), {{"Z0", 1}}, {{"Y0", std::sin(1.2)}}, 0, {.cutoff = 0.5});
}

TEST_CASE("contributions below the cutoff count towards a term that is kept") {
  const double z = std::cos(0.5) - 0.6 * std::sin(0.5);
  const double y = std::sin(0.5) + 0.6 * std::cos(0.5);
  check_result(Circuit(1).add("rx", {0}, {0.5}), {{"Z0", 1}, {"Y0", 0.6}}, {{"Z0", z}, {"Y0", y}}, z, {.cutoff = 0.5});
}

TEST_CASE("RZ(pi) leaves exactly one term, even with no cutoff") {
  check_result(Circuit(1).add("rz", {0}, {pi}), {{"X0", 1}}, {{"X0", -1}}, 0, {.cutoff = 0});
}

TEST_CASE("a rotation about the identity changes nothing") {
  const PauliSum observable{{"Z0", 1}, {"X0", 0.5}, {"I", 0.25}};
  check_result(Circuit(1).rotate(PauliString(), 0.7).rotate(PauliString(), pi / 2), observable, observable, 1.25);
}

TEST_CASE("circuits that give the engine no rotation to apply") {
  check_result(Circuit(2).add("h", {0}), {{"Z1", 1}}, {{"Z1", 1}}, 1);
  check_result(Circuit(2).add("rx", {0}, {0.4}), {{"Z1", 1}}, {{"Z1", 1}}, 1);
  check_result(Circuit(2).add("h", {0}).add("cx", {0, 1}), {{"Y0 Y1", 1}}, {{"Z0 Z1", -1}}, -1);
  check_result(Circuit(2), {{"Z1", 0.5}}, {{"Z1", 0.5}}, -0.5, {.repeat = 2, .state = "01"});
  check_result(Circuit(0), {{"I", 2}}, {{"I", 2}}, 2);
  check_result(Circuit(1).add("rx", {0}, {0.4}), {}, {}, 0);
}

TEST_CASE("the last of 5,000 qubits") {
  const PauliSum becomes{{"Z4999", std::cos(0.3)}, {"Y4999", std::sin(0.3)}};
  check_result(Circuit(5000).add("rx", {4999}, {0.3}), {{"Z4999", 1}}, becomes, std::cos(0.3));
}

TEST_CASE("idle qubits change no bit of the result, and cost no memory") {
  const Circuit narrow = ising_step(4, 4, 0.4, 0.3);
  const PropagateOptions options{.repeat = 5, .cutoff = 1e-4};
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    const PropagateResult expected = engine(narrow, {{"Z5", 1}}, options);
    for (const std::size_t width : {64, 65, 128, 129, 1100}) {
      CAPTURE(width);
      Circuit padded = narrow;
      padded.add_qubits(width - narrow.qubits());
      for (Qubit qubit = 16; qubit + 1 < width; ++qubit) padded.add("rxx", {qubit, qubit + 1}, {0.2}).add("h", {qubit});
      const PropagateResult result = engine(padded, {{"Z5", 1}}, options);
      CHECK(Outcome(expected).bitwise_difference(result) == "");
      CHECK(result.peak_bytes <= expected.peak_bytes * 3 / 2);
    }
  }
}

TEST_CASE("qubit 0 comes first in a basis state") {
  const PauliSum observable{{"Z0", 1}, {"Z1", 0.25}};
  check_result(Circuit(2), observable, observable, -0.75, {.state = "10"});
  check_result(Circuit(2).add("x", {0}), observable, {{"Z0", -1}, {"Z1", 0.25}}, -0.75);
}

TEST_CASE("the axis of a rotation cannot be a sum") {
  CHECK_THROWS_AS(Circuit(1).rotate(PauliString("X0 + Z0"), 0.3), std::invalid_argument);
  CHECK_THROWS_AS(Circuit(1).rotate(PauliString("X0 Z0"), 0.3), std::invalid_argument);
}

TEST_CASE("the value loses nothing to cancellation between terms") {
  const PauliSum observable{{"Z0", 0x1p40}, {"Z1", 0x1p-20}, {"Z2", -0x1p40}};
  check_result(Circuit(3), observable, observable, 0x1p-20);
}

TEST_CASE("a phase flip scales X by 1 - 2p") {
  check_result(Circuit(1).add("h", {0}).apply(Channel::dephasing(0.1), {0}), {{"X0", 1}}, {{"Z0", 0.8}}, 0.8);
}

TEST_CASE("amplitude damping moves a part of Z to the identity") {
  const Circuit circuit = Circuit(1).apply(Channel::amplitude_damping(0.3), {0});
  check_result(circuit, {{"Z0", 0.5}}, {{"Z0", 0.35}, {"I", 0.15}}, -0.2, {.state = "1"});
  const PauliSum excited{{"I", 0.5}, {"Z0", -0.5}};
  check_result(circuit, excited, {{"I", 0.5}, {"Z0", -0.2}}, 0.3, {.direction = Direction::schrodinger});
}

TEST_CASE("a Pauli-Lindblad generator at rate r scales by exp(-2r)") {
  const Circuit circuit = Circuit(1).apply(Channel::pauli_lindblad(1, {{"X0", 0.2}}), {0});
  check_result(circuit, {{"Z0", 1}}, {{"Z0", std::exp(-0.4)}}, std::exp(-0.4));
}

TEST_CASE("a reset removes X and turns Z into the identity") {
  check_result(Circuit(2).reset(0), {{"X0 Z1", 2}}, {}, 0);
  check_result(Circuit(2).reset(1), {{"X0 Z1", 2}}, {{"X0", 2}}, 0);
}

TEST_CASE("a channel's qubit 0 is the leftmost factor of its matrix") {
  const Channel cx = Channel::unitary({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0});
  check_result(Circuit(2).apply(cx, {1, 0}), {{"Z0", 1}}, {{"Z0 Z1", 1}}, -1, {.state = "01"});
}

TEST_CASE("the labels of a state have the signs of their axes") {
  const PauliSum observable{{"X0", 1}, {"X1", 2}, {"Y2", 4}, {"Y3", 8}, {"Z0", 16}, {"X2", 32}, {"X1 Y3", 64}};
  check_result(Circuit(4), observable, observable, 1 - 2 + 4 - 8 + 64, {.state = "+-rl"});
}

}  // namespace
}  // namespace coset::test

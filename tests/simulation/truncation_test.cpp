// Truncated runs against the gate-by-gate oracle, term by term, however the engine cuts up the work.
#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <set>

#include "support/checks.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

std::size_t qubits_acted_on(const PauliSum& sum) {
  std::set<Qubit> qubits;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    for (const PauliFactor& factor : sum.string(term)) qubits.insert(factor.qubit);
  }
  return qubits.size();
}

TEST_CASE("narrow circuits, where most new terms merge with old ones") {
  for (std::size_t width = 1; width <= 6; ++width) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = scattered_rotations(random, width, 30, 3);
    const PauliSum observable = local_observable(random, width, 5);
    CHECK(!check_rule(circuit, observable, {.repeat = 2, .cutoff = 4e-3, .state = random.basis_state(width)}).empty());
  }
}

TEST_CASE("sums that act on every qubit, on both sides of each word boundary") {
  for (const std::size_t width :
       {31, 32, 33, 63, 64, 65, 96, 97, 128, 129, 160, 161, 192, 193, 256, 257, 384, 385, 512, 513, 1100}) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = scattered_rotations(random, width, std::min<std::size_t>(width, 120), 0.8);
    PauliSum observable = covering_observable(random, width);
    observable.add(PauliString("Z0 Z" + std::to_string(width - 1)));
    const PauliSum sum = check_rule(circuit, observable, {.cutoff = 0.02, .state = random.basis_state(width)});
    CHECK(qubits_acted_on(sum) == width);
  }
}

TEST_CASE("wide rotations, which spread a small observable over the whole register") {
  for (const std::size_t width : {9, 40, 64, 65, 130, 200, 300, 600, 1100}) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = wide_rotations(random, width, 14, 0.9);
    const PauliSum sum = check_rule(circuit, local_observable(random, width, 3), {.repeat = 2, .cutoff = 0.01});
    CHECK(qubits_acted_on(sum) > width * 9 / 10);
  }
}

TEST_CASE("a sum that outgrows its keys again and again") {
  constexpr std::size_t width = 700;
  Random random(3);
  Circuit circuit(width);
  for (Qubit qubit = width - 1; qubit > 0; --qubit) {
    circuit.add("cx", {qubit, qubit - 1});
    if (qubit % 16 == 0) circuit.add("rx", {qubit - 1}, {random.between(-0.5, 0.5)});
  }
  const PauliSum sum = check_rule(circuit, {{"Z0", 1}}, {.cutoff = 0.01, .state = random.basis_state(width)});
  CHECK(qubits_acted_on(sum) == width);
}

TEST_CASE("circuits that are mostly Cliffords") {
  for (const std::size_t width : {1, 2, 5, 12, 33, 70, 140}) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = mostly_cliffords(random, width, 20 + width / 4, 0.6);
    const PauliSum observable = local_observable(random, width, 6);
    CHECK(!check_rule(circuit, observable, {.repeat = 3, .cutoff = 0.02, .state = random.basis_state(width)}).empty());
  }
}

TEST_CASE("deep circuits of CX bricks") {
  for (const std::size_t width : {6, 20, 70}) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = cx_bricks(random, width, 6, 0.12);
    CHECK(check_rule(circuit, local_observable(random, width, 2), {.repeat = 4, .cutoff = 8e-3}).size() > 50);
  }
}

TEST_CASE("rotations written as CX ladders") {
  for (const std::size_t width : {8, 22, 80}) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = cx_ladders(random, width, 30, width / 2, 0.4);
    const PauliSum observable = local_observable(random, width, 3);
    const PropagateOptions options{.repeat = 2, .cutoff = 8e-3, .state = random.basis_state(width)};
    CHECK(check_rule(circuit, observable, options).size() > 50);
  }
}

TEST_CASE("commuting layers, with small angles and with Clifford bonds") {
  CHECK(check_rule(ising_step(5, 5, 0.3, 0.2), {{"Z12", 1}}, {.repeat = 6, .cutoff = 5e-4}).size() > 500);
  const Circuit kicked = ising_step(3, 9, 0.7, -std::numbers::pi / 2);
  CHECK(check_rule(kicked, {{"Z13", 1}}, {.repeat = 5, .cutoff = 2e-3}).size() > 200);
}

TEST_CASE("a class of thousands of terms from one term") {
  Circuit circuit(12);
  for (Qubit qubit = 0; qubit < 12; ++qubit) circuit.add("rx", {qubit}, {0.6 + 0.03 * qubit});
  CHECK(check_rule(circuit, {{"Z0 Z1 Z2 Z3 Z4 Z5 Z6 Z7 Z8 Z9 Z10 Z11", 1}}, {}).size() == 4096);
}

TEST_CASE("weight limits, in every family of circuits") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t width = seed < 16 ? 8 + seed : 70;
    const Circuit circuit = seed % 4 == 0   ? scattered_rotations(random, width, 3 * width, 0.8)
                            : seed % 4 == 1 ? mostly_cliffords(random, width, width / 3, 0.8)
                            : seed % 4 == 2 ? cx_bricks(random, width, 2, 0.5)
                                            : cx_ladders(random, width, width, 4, 0.6);
    const PauliSum observable = local_observable(random, width, 12);
    const PropagateOptions options{.repeat = 2, .cutoff = 0.01, .max_weight = 4 + seed % 3};
    CHECK(!check_rule(circuit, observable, options).empty());
  }
}

TEST_CASE("the weight limit waits for the end of a run of Cliffords") {
  const PauliSum observable{{"Z1", 1}};
  const PropagateOptions options{.max_weight = 1};
  SUBCASE("a run may pass through heavy strings") {
    CHECK(check_rule(Circuit(3).add("cx", {0, 1}).add("cx", {0, 1}), observable, options) == observable);
  }
  SUBCASE("a rotation by a Clifford angle is part of the run") {
    const Circuit circuit = Circuit(3).add("cx", {0, 1}).add("rz", {0}, {std::numbers::pi}).add("cx", {0, 1});
    CHECK(check_rule(circuit, observable, options) == observable);
  }
  SUBCASE("any other rotation ends it, even one that commutes with the sum") {
    CHECK(
        check_rule(Circuit(3).add("cx", {0, 1}).add("rz", {0}, {0.1}).add("cx", {0, 1}), observable, options).empty());
  }
  SUBCASE("or that never reaches it") {
    CHECK(
        check_rule(Circuit(3).add("cx", {0, 1}).add("rx", {2}, {0.1}).add("cx", {0, 1}), observable, options).empty());
  }
  SUBCASE("the end of a repeat ends it") {
    CHECK(check_rule(Circuit(3).add("cx", {0, 1}), observable, {.repeat = 2, .max_weight = 1}).empty());
  }
}

TEST_CASE("the observable is summed and truncated before the first gate") {
  const PauliSum observable{{"Z0", 0.3}, {"X1", 0.5}, {"Z0", 0.3}, {"Y0", 2}, {"Y0", -1.75}, {"Z0 Z1", 4}, {"I", -3}};
  const Circuit circuit = Circuit(2).add("cx", {1, 0}).add("cx", {1, 0});
  CHECK(check_rule(circuit, observable, {.cutoff = 0.5, .max_weight = 1}).size() == 2);
  CHECK(check_rule(circuit, observable, {.max_weight = 0}) == PauliSum{{"I", -3}});
}

TEST_CASE("an angle is a Clifford within 1e-12 of a multiple of pi/2, and not beyond") {
  const auto terms_at = [](double angle) {
    return check_rule(Circuit(1).add("rx", {0}, {angle}), {{"Z0", 1}}, {.cutoff = 0}).size();
  };
  for (const double multiple : {0, 1, -1, 2, 3, 4, -7}) {
    CAPTURE(multiple);
    CHECK(terms_at(multiple * std::numbers::pi / 2 + 0.9e-12) == 1);
    CHECK(terms_at(multiple * std::numbers::pi / 2 - 1.1e-12) == 2);
  }
}

TEST_CASE("a defined gate that equals one rotation is truncated as that rotation") {
  const Expression angle = Expression::parameter(0);
  Circuit defined(8);
  defined.define({"zz", {2, 1}, {{"cx", {0, 1}}, {"u1", {1}, {angle}}, {"cx", {0, 1}}}});
  defined.define({"yy", {2, 1}, {{"sx", {0}}, {"sx", {1}}, {"zz", {0, 1}, {angle}}, {"sxdg", {0}}, {"sxdg", {1}}}});
  defined.define({"zx", {2, 1}, {{"h", {1}}, {"zz", {1, 0}, {2 * angle}}, {"h", {1}}}});
  Circuit plain(8);
  Random random(4);
  for (int gate = 0; gate < 60; ++gate) {
    const std::vector<Qubit> pair = random.qubits(2, 8, 3);
    const double turn = random.between(-0.6, 0.6);
    const std::string letters = gate % 3 == 0 ? "zz" : gate % 3 == 1 ? "yy" : "zx";
    defined.add(letters, pair, {turn});
    plain.add("r" + letters, pair, {letters == "zx" ? 2 * turn : turn});
  }
  // Inside the bodies weights rise and fall, so a weight limit tells the two readings apart.
  const PauliSum observable = local_observable(random, 8, 6);
  const PropagateOptions options{.repeat = 2, .cutoff = 2e-3, .max_weight = 3};
  const GateByGateResult expected = propagate_gate_by_gate({plain, observable, options});
  CHECK(expected.sum.size() > 50);
  check_same_run(run_everywhere(defined, observable, options), expected);
}

TEST_CASE("coefficients far from 1") {
  for (const double scale : {0x1p-300, 0x1p300}) {
    CAPTURE(scale);
    const Circuit circuit = ising_step(3, 3, 0.4, 0.3);
    for (const Engine& engine : all_engines()) {
      CAPTURE(engine.name);
      const PropagateResult unit = engine(circuit, {{"Z4", 1}}, {.repeat = 3, .cutoff = 1e-3});
      const PropagateResult scaled = engine(circuit, {{"Z4", scale}}, {.repeat = 3, .cutoff = 1e-3 * scale});
      CHECK(scaled.terms == unit.terms);
      CHECK(scaled.value / scale == doctest::Approx(unit.value).epsilon(1e-12));
      CHECK(scaled.dropped_l1 / scale == doctest::Approx(unit.dropped_l1).epsilon(1e-10));
      CHECK(scaled.dropped_l2 / scale == doctest::Approx(unit.dropped_l2).epsilon(1e-10));
    }
  }
}

}  // namespace
}  // namespace coset::test

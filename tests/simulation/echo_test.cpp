// The operator Loschmidt echo against the dense simulator.
#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "oracles/state_vector.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

using Amplitudes = std::vector<Complex>;

Amplitudes times(const PauliSum& sum, const Amplitudes& state) {
  Amplitudes product(state.size());
  for (std::size_t term = 0; term < sum.size(); ++term) {
    for (std::size_t from = 0; from < state.size(); ++from) {
      std::size_t to = from;
      Complex factor = sum.coefficient(term);
      for (const auto [qubit, pauli] : sum.string(term)) {
        if (pauli != Pauli::Z) to ^= std::size_t{1} << qubit;
        if (pauli != Pauli::X && (from >> qubit & 1) != 0) factor = -factor;
        if (pauli == Pauli::Y) factor *= Complex(0, 1);
      }
      product[to] += factor * state[from];
    }
  }
  return product;
}

/// The circuit of `half`, `kick`, and `half` undone.
struct Mirrored {
  Circuit half;
  Circuit kick;

  operator Circuit() const {  // NOLINT(google-explicit-constructor)
    return Circuit(half).append(kick).append(half.inverse());
  }

  /// The columns of its matrix, which does not depend on Circuit::inverse.
  std::vector<Amplitudes> columns() const {
    std::vector<Amplitudes> halfway;
    std::vector<Amplitudes> all;
    for (std::size_t basis = 0; basis >> half.qubits() == 0; ++basis) {
      std::string bits;
      for (std::size_t qubit = 0; qubit < half.qubits(); ++qubit) bits += (basis >> qubit & 1) != 0 ? '1' : '0';
      StateVector state(bits);
      halfway.push_back(state.apply(half).amplitudes());
      all.push_back(state.apply(kick).amplitudes());
    }
    for (Amplitudes& column : all) {
      const Amplitudes kicked = std::exchange(column, Amplitudes(column.size()));
      for (std::size_t row = 0; row < kicked.size(); ++row) {
        for (std::size_t i = 0; i < kicked.size(); ++i) column[row] += std::conj(halfway[row][i]) * kicked[i];
      }
    }
    return all;
  }
};

/// tr(O C^H O C) / 2^n, as the mean of <C O b| O C b> over all basis states b.
double dense_echo(const Mirrored& circuit, const PauliSum& observable) {
  const std::vector<Amplitudes> columns = circuit.columns();
  const std::size_t size = columns.size();
  Complex trace = 0;
  for (std::size_t basis = 0; basis < size; ++basis) {
    Amplitudes unit(size);
    unit[basis] = 1;
    const Amplitudes before = times(observable, unit);
    const Amplitudes after = times(observable, columns[basis]);
    for (std::size_t other = 0; other < size; ++other) {
      for (std::size_t row = 0; row < size && before[other] != 0.0; ++row) {
        trace += std::conj(before[other] * columns[other][row]) * after[row];
      }
    }
  }
  return trace.real() / static_cast<double>(size);
}

/// A turn of each qubit from `first` on.
Circuit layer_kick(std::size_t width, Qubit first, const char* gate, double angle) {
  Circuit kick(width);
  for (Qubit qubit = first; qubit < width; ++qubit) kick.add(gate, {qubit}, {angle});
  return kick;
}

Circuit repeated(const Circuit& step, int times) {
  Circuit all(step.qubits());
  for (int done = 0; done < times; ++done) all.append(step);
  return all;
}

const PauliSum first_z = {{"Z0", 1}};

TEST_CASE("a small echo is exact, whatever its gates, its kick and its observable are") {
  Random random(1);
  constexpr std::size_t width = 4;
  const Engine engine = public_engines().back();
  for (int trial = 0; trial < 6; ++trial) {
    const std::vector<Circuit> halves = {circuit_of_all_kinds(random, width, 12), cx_bricks(random, width, 3, 3),
                                         mostly_cliffords(random, width, 8, 2), wide_rotations(random, width, 12, 4),
                                         Circuit(width)};
    const std::vector<Circuit> kicks = {
        layer_kick(width, 1, "rz", 0.3),        layer_kick(width, 2, "rx", 2.5),
        Circuit(width).add("y", {3}),           Circuit(width).add("h", {2}).add("cx", {2, 3}),
        circuit_of_all_kinds(random, width, 4), Circuit(width)};
    for (std::size_t pair = 0; pair < halves.size() * kicks.size(); ++pair) {
      CAPTURE(trial);
      CAPTURE(pair);
      const Mirrored circuit{halves[pair / kicks.size()], kicks[pair % kicks.size()]};
      const PauliSum observable = trial % 2 == 0 ? first_z : local_observable(random, width, 12);
      const EchoResult result = engine.echo(circuit, observable, {.terms = 1ULL << 50, .samples = 5});
      const double error = std::abs(result.value - dense_echo(circuit, observable));
      CHECK(error < 1e-7);
      CHECK(result.uncertainty < 1e-6);
      CHECK(error <= result.uncertainty + 1e-10);
      CHECK(result.uncertainty_kind == UncertaintyKind::bound);
      CHECK(result.runs.at(0).samples == 1);
    }
  }
}

TEST_CASE("the bound of an echo holds where the cutoff drops terms") {
  Random random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const Mirrored circuit{scattered_rotations(random, 5, 40, 0.3), layer_kick(5, 0, "ry", 0.7)};
    const EchoResult result = public_engines().back().echo(circuit, first_z, {.terms = 1 << 20, .samples = 1});
    CHECK(result.uncertainty_kind == UncertaintyKind::bound);
    CHECK(std::abs(result.value - dense_echo(circuit, first_z)) <= result.uncertainty + 1e-12);
  }
}

TEST_CASE("an echo leaves out the gates outside the light cones of the kick and the observable") {
  const auto parts = [](const Circuit& forwards, const Circuit& kick) {
    const EchoResult result =
        public_engines().back().echo(Mirrored{forwards, kick}, {{"X0", 1}}, {.terms = 8, .samples = 1});
    return std::pair(result.rotations, result.kick_rotations);
  };
  Circuit chain(40);
  for (Qubit qubit = 0; qubit < 39; ++qubit) chain.add("rzz", {qubit, qubit + 1}, {0.4}).add("rx", {qubit + 1}, {0.7});
  CHECK(parts(chain, Circuit(40).add("rz", {3}, {0.1})) == std::pair<std::size_t, std::size_t>(6, 1));
  CHECK(parts(chain, Circuit(40).add("rz", {39}, {0.1})) == std::pair<std::size_t, std::size_t>(78, 1));
  CHECK(parts(chain, Circuit(40).add("rz", {0}, {0.1})) == std::pair<std::size_t, std::size_t>(0, 1));
  // The last rotation of this kick merges with the first of the way back.
  const Circuit merging = Circuit(40).add("rz", {39}, {0.1}).add("rx", {39}, {0.2});
  CHECK(parts(chain, merging) == std::pair<std::size_t, std::size_t>(78, 2));
}

TEST_CASE("samples are exact in the mean if no later gate mixes the parts of a split") {
  Random random(3);
  constexpr std::size_t width = 8;
  Circuit stairs(width);
  for (Qubit qubit = 0; qubit + 1 < width; ++qubit) stairs.append(cx_bricks(random, 2, 5, 1.5), {{qubit, qubit + 1}});
  stairs.append(layer_kick(width, 0, "rx", 0.2));
  const Mirrored circuit{stairs, layer_kick(width, width - 2, "ry", 1.2)};
  const EchoRun run = public_engines().back().echo(circuit, first_z, {.terms = 128, .samples = 1500}).runs.at(0);
  CHECK(run.splits == 0);
  CHECK(run.sampling_error > 0);
  CHECK(run.sampling_error < 0.01);
  CHECK(std::abs(run.value - dense_echo(circuit, first_z)) < 3 * run.sampling_error);
}

TEST_CASE("samples of a few hundred terms come near the echo of a sum with tens of thousands") {
  Random random(4);
  constexpr std::size_t width = 8;
  const Circuit kicked = layer_kick(width, 0, "rz", 0.5).append(ising_step(1, width, 0.9, std::numbers::pi / 2));
  for (const Circuit& half : {cx_bricks(random, width, 12, 3), repeated(kicked, 10),
                              scattered_rotations(random, width, 200, 1.5), mostly_cliffords(random, width, 60, 1)}) {
    const Mirrored circuit{half, layer_kick(width, width / 2, "rx", 0.4)};
    const EchoResult result = public_engines().back().echo(circuit, first_z, {.terms = 256, .samples = 200});
    const double exact = dense_echo(circuit, first_z);
    CAPTURE(exact);
    CHECK(exact < 0.95);
    CHECK(result.runs.at(0).splits > 1);
    CHECK(std::abs(result.value - exact) < 0.015);
    CHECK(result.uncertainty_kind == UncertaintyKind::range);
  }
}

TEST_CASE("the ladder of an echo meets a tolerance, and its uncertainty covers the error") {
  Random random(5);
  for (const std::size_t width : {3, 9}) {
    const Mirrored circuit{cx_bricks(random, width, 14, 3), layer_kick(width, 2, "rz", 0.2)};
    const PauliSum observable = {{"Z0", 2}, {"X1 Y2", -1}};
    std::size_t calls = 0;
    const EchoResult result = public_engines().back().echo(
        circuit, observable, {.tolerance = 0.1, .max_seconds = 600, .on_run = [&](const EchoRun&) { ++calls; }});
    CHECK(result.uncertainty <= 0.1);
    CHECK(std::abs(result.value - dense_echo(circuit, observable)) <= result.uncertainty + 1e-10);
    CHECK(result.value == result.runs.back().value);
    CHECK(calls >= result.runs.size());
  }
}

TEST_CASE("an echo of tiny rotations does not take the 1 that its first cutoffs leave for the answer") {
  const Mirrored circuit{repeated(ising_step(1, 4, 0.004, 0.004), 400), layer_kick(4, 0, "rz", 0.8)};
  const EchoResult result = public_engines().back().echo(circuit, first_z, {.tolerance = 0.05, .max_seconds = 600});
  CHECK(result.uncertainty <= 0.05);
  CHECK(std::abs(result.value - dense_echo(circuit, first_z)) <= result.uncertainty);
}

TEST_CASE("the samples of an echo have the same bits on every engine, and others for another seed") {
  Random random(6);
  constexpr std::size_t width = 70;
  // The kick takes the sum to qubits that it has not reached, so that its keys grow wider.
  const Circuit kick = wide_rotations(random, width, 3, 0.5).add("h", {2});
  const Mirrored circuit{cx_bricks(random, width, 9, 1.5), kick};
  const EchoOptions options{.terms = 100, .samples = 6};
  const EchoRun first = public_engines().front().echo(circuit, first_z, options).runs.at(0);
  CHECK(first.splits > 0);
  for (const Engine& engine : engines_under_strain()) {
    CAPTURE(engine.name);
    const EchoRun run = engine.echo(circuit, first_z, options).runs.at(0);
    CHECK(run.value == first.value);
    CHECK(run.interference == first.interference);
    CHECK(run.norm_kept == first.norm_kept);
  }
  CHECK(public_engines().front().echo(circuit, first_z, {.terms = 100, .samples = 6, .seed = 1}).value != first.value);
}

TEST_CASE("an echo without time has one sample and the range, and that of an empty sum is 0") {
  Random random(7);
  const Engine engine = public_engines().back();
  const Mirrored circuit{cx_bricks(random, 12, 12, 3), layer_kick(12, 4, "rz", 0.2)};
  const EchoResult result = engine.echo(circuit, first_z, {.max_seconds = 0});
  CHECK(result.runs.at(0).samples == 1);
  CHECK(result.uncertainty_kind == UncertaintyKind::range);
  CHECK(engine.echo(circuit, {}, {}).value == 0);
}

TEST_CASE("an echo refuses what it cannot do, and stops when it is asked to") {
  Random random(8);
  const Engine engine = public_engines().back();
  const Mirrored circuit{cx_bricks(random, 14, 20, 3), layer_kick(14, 4, "rz", 0.2)};
  CHECK_THROWS_WITH_AS(engine.echo(Circuit(2).add("h", {0}).reset(1), first_z, {}), doctest::Contains("gate 1"),
                       std::invalid_argument);
  CHECK_THROWS_AS(engine.echo(circuit, {{"Z14", 1}}, {}), std::invalid_argument);
  CHECK_THROWS_AS(engine.echo(circuit, first_z, {.terms = 8}), std::invalid_argument);
  CHECK_THROWS_AS(engine.echo(circuit, first_z, {.terms = 0, .samples = 1}), std::invalid_argument);
  CHECK_THROWS_AS(engine.echo(circuit, first_z, {.max_seconds = -1}), std::invalid_argument);
  CHECK_THROWS_AS(engine.echo(circuit, first_z, {.terms = 1 << 30, .samples = 1, .memory_budget = 4 << 20}),
                  MemoryBudgetExceeded);
  const std::atomic<bool> stop = true;
  CHECK_THROWS_AS(engine.echo(circuit, first_z, {.stop = &stop}), RunStopped);
}

}  // namespace
}  // namespace coset::test

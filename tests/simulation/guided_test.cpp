// The guided rule against dense simulators, and on every engine.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "oracles/density_matrix.hpp"
#include "support/checks.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"
#include "support/random_noise.hpp"

namespace coset::test {
namespace {

PropagateOptions guided(PropagateOptions options) {
  options.rule = TruncationRule::guided;
  return options;
}

Circuit circuit_of_family(std::uint64_t family, Random& random, std::size_t width) {
  if (family % 4 == 0) return scattered_rotations(random, width, std::min<std::size_t>(6 * width, 150), 0.8);
  if (family % 4 == 1) return mostly_cliffords(random, width, 24, 0.8);
  return family % 4 == 2 ? cx_bricks(random, width, 3, 0.4) : wide_rotations(random, width, 12, 0.7);
}

TEST_CASE("guided: with a cutoff near 0, what it drops has no value") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    constexpr std::size_t width = 5;
    // Few gates leave some qubits on their axes, whose terms the rule drops whatever their size.
    const Circuit clean = seed % 3 == 0 ? circuit_of_all_kinds(random, width, 1 + seed / 6)
                                        : mostly_cliffords(random, width, 1 + seed % 7, 1);
    Problem problem{seed % 2 == 0 ? clean : with_noise(random, clean, all_noise, 4, 0.3), full_sum(random, width),
                    guided({.repeat = 1 + seed % 5, .cutoff = 1e-15})};
    problem.options.state = seed % 4 == 0 ? random_state(random, width) : ProductState("0+r1-");
    if (seed % 5 == 1) problem.prepare = NoisyCircuit(scattered_rotations(random, width, 2, 1));
    const PropagateResult result =
        public_engines().back()(problem.noisy.circuit, problem.observable, problem.all_options());
    CHECK(std::abs(result.value - exact_values(problem).back()) < 1e-9);
  }
}

TEST_CASE("guided: a term that can never become diagonal goes at once") {
  Circuit circuit(20);
  PauliSum observable{{"Z0 Z1 Z2 Z3 Z4 Z5 Z6 Z7 Z8 Z9 Z10 Z11 Z12 Z13 Z14 Z15 Z16 Z17 Z18 Z19", 1}};
  for (Qubit qubit = 0; qubit < 20; ++qubit) circuit.add("rx", {qubit}, {0.5});
  const PropagateResult result = run_everywhere(circuit, observable, guided({}));
  CHECK(result.meetings == 20);
  CHECK(result.value == doctest::Approx(std::pow(std::cos(0.5), 20)).epsilon(1e-12));
}

TEST_CASE("guided: a dropped term adds its value in the state of its time, where that is a product") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    constexpr std::size_t width = 4;
    NoisyCircuit prepare{Circuit(width)};
    for (Qubit qubit = 0; qubit < width; ++qubit) {
      prepare.circuit.add("u3", {qubit}, random_angles(random, 3, false)).add(seed % 2 == 0 ? "h" : "s", {qubit});
      prepare.apply(
          random_channel(random, random.one_of(std::array{Noise::damping, Noise::pauli, Noise::kraus}), 1, 0.2),
          {qubit});
    }
    // Both products of the rotation are under the cutoff.
    Circuit circuit(width);
    circuit.rotate(random.string_on(random.qubits(1 + random.below(width), width)), seed % 3 == 0 ? -0.7 : 2.3);
    PauliSum observable;
    observable.add(random.string_on(random.qubits(1 + random.below(width), width)), seed % 5 == 0 ? -3 : 3);
    const Problem problem{circuit, observable, guided({.cutoff = 2.5, .state = random_state(random, width)}), prepare};
    const PropagateResult result = public_engines().back()(circuit, observable, problem.all_options());
    if (result.terms != 0) continue;  // the two strings commute

    // A turn by 0 or by a quarter gives the value of one product. Each is right to 6%, and its logarithms to 1%.
    const auto value_at = [&](double angle) {
      std::vector<double> angles = problem.angles();
      angles.back() = angle;
      return exact_values(problem.with_angles(angles)).back();
    };
    const double size = 0.77 * (std::abs(value_at(0)) + std::abs(value_at(std::numbers::pi / 2)));
    CHECK(result.value == result.mended);
    CHECK(std::abs(result.value - exact_values(problem).back()) <= 0.07 * size + 1e-6);
  }
}

TEST_CASE("guided: every engine gives the same bits, with noise, weight limits and wide keys") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t width = std::array<std::size_t, 6>{7, 10, 12, 40, 70, 230}[seed % 6];
    const Circuit clean = circuit_of_family(seed, random, width);
    const Circuit circuit = seed % 3 == 1 ? with_noise(random, clean, channel_noise, 5, 0.1).circuit : clean;
    PropagateOptions options = guided({.repeat = 2,
                                       .cutoff = seed % 4 == 3 ? 1e-30
                                                 : width > 12  ? 2e-3
                                                               : 4e-4,
                                       .state = random_state(random, width)});
    if (seed % 4 == 3) options.repeat = 1;
    options.uncertainty = seed == 0;
    if (seed % 5 == 0) options.max_weight = 6;
    const PropagateResult result = run_everywhere(circuit, local_observable(random, width, width), options);
    CHECK(result.meetings > 100);
    CHECK(result.steps.size() == 1);
    CHECK(result.sum.size() == 0);
  }
}

TEST_CASE("guided: it reports only its last step, and refuses what needs the whole sum") {
  const Engine engine = public_engines().back();
  const Circuit step = ising_step(2, 2, 0.3, 0.2);
  const PauliSum observable{{"Z0", 1}};
  int reports = 0;
  engine(step, observable, guided({.repeat = 4, .on_step = [&](const StepReport&) { ++reports; }}));
  CHECK(reports == 1);

  CHECK_THROWS_WITH_AS(engine(step, observable, guided({.overlap_strings = observable})), doctest::Contains("overlaps"),
                       std::invalid_argument);
  CHECK_THROWS_WITH_AS(engine(step, observable, guided({.direction = Direction::schrodinger})),
                       doctest::Contains("Schrodinger"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(engine(step, observable, guided({.on_sum = [](const StepReport&, const PropagatedSum&) {}})),
                       doctest::Contains("on_sum"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(engine.differentiate(step, observable, guided({})), doctest::Contains("guided"),
                       std::invalid_argument);
  for (const double factor : {0.0, 1.5}) {
    CHECK_THROWS_WITH_AS(engine(step, observable, guided({.guide_factor = factor})), doctest::Contains("guide_factor"),
                         std::invalid_argument);
  }
}

}  // namespace
}  // namespace coset::test

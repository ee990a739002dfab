// Sums large enough to be shared among threads and tiles. CTest runs this at several thread counts; each run must
// agree with Serial, and so with the others.
#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"
#include "support/random_noise.hpp"

namespace coset::test {
namespace {

void check_same_bits(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) {
  const PropagateResult first = public_engines().front()(circuit, observable, options);
  CHECK(first.terms > 30'000);
  CHECK(first.dropped_l2 > 0);
  const Outcome outcome(first);

  // Rotations keep the sum of squares, so all that is gone from it must have been counted, once.
  const auto squares = [](const PauliSum& sum) {
    long double total = 0;
    for (std::size_t term = 0; term < sum.size(); ++term) total += sum.coefficient(term) * sum.coefficient(term);
    return static_cast<double>(total);
  };
  CHECK(squares(outcome.sum()) + first.dropped_l2 * first.dropped_l2 ==
        doctest::Approx(squares(observable.simplified())).epsilon(1e-11));

  std::vector<Engine> others = public_engines();
  others.erase(others.begin());
  others.push_back(engines_with({.portable = true}).back());
  others.push_back(engines_with({.room = 200}).back());
  for (const Engine& engine : engines_for_older_processors()) others.push_back(engine);
  for (const Engine& engine : others) {
    CAPTURE(engine.name);
    CHECK(outcome.bitwise_difference(engine(circuit, observable, options)) == "");
  }
}

TEST_CASE("commuting layers") {
  check_same_bits(ising_step(9, 9, 0.3, 0.25), {{"Z40", 1}, {"X0 X1", -0.5}}, {.repeat = 7, .cutoff = 2e-4});
}

TEST_CASE("large classes between Clifford layers") {
  check_same_bits(ising_step(4, 10, 0.6, -std::numbers::pi / 2), {{"Z15", 1}}, {.repeat = 6, .cutoff = 7e-4});
}

TEST_CASE("rotations in no order, under a weight limit") {
  Random random(1);
  const Circuit circuit = scattered_rotations(random, 40, 120, 0.5);
  const PauliSum observable = local_observable(random, 40, 4);
  check_same_bits(circuit, observable, {.repeat = 3, .cutoff = 3e-6, .max_weight = 9, .state = random.basis_state(40)});
}

TEST_CASE("wide rotations among Cliffords, on wide keys") {
  Random random(2);
  const Circuit circuit = cx_ladders(random, 420, 150, 12, 0.5);
  check_same_bits(circuit, covering_observable(random, 420), {.repeat = 2, .cutoff = 5e-4});
}

TEST_CASE("many wide rotations by small angles, under which most terms only shrink") {
  Random random(4);
  PauliSum observable;
  for (int term = 0; term < 40'000; ++term) {
    observable.add(random.string_on(random.qubits(8, 11)), std::pow(10, random.between(-4.2, -1)));
  }
  check_same_bits(wide_rotations(random, 11, 120, 3e-3), observable, {.cutoff = 1e-4});
}

TEST_CASE("noise, a limit on the terms, and a gradient") {
  Random random(3);
  const Circuit circuit = with_noise(random, ising_step(6, 6, 0.3, 0.25), all_noise, 12, 0.05).circuit;
  const PauliSum observable = local_observable(random, 36, 6);
  const PropagateOptions options{.repeat = 4, .cutoff = 1e-3, .state = random_state(random, 36)};
  PropagateOptions limited = options;
  limited.max_terms = 20'000;
  const Outcome outcome(public_engines().front()(circuit, observable, limited));
  const GradientResult gradient = public_engines().front().differentiate(circuit, observable, options);
  CHECK(outcome.sum().size() == 20'000);
  for (const Engine& engine : {public_engines().back(), engines_with({.portable = true}).back()}) {
    CAPTURE(engine.name);
    CHECK(outcome.bitwise_difference(engine(circuit, observable, limited)) == "");
    CHECK(bitwise_difference(engine.differentiate(circuit, observable, options), gradient) == "");
  }
}

}  // namespace
}  // namespace coset::test

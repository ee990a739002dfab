// The contract of `propagate` around the numbers: arguments, reports, callbacks and the final sum.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <thread>

#include "oracles/gate_by_gate.hpp"
#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"
#include "support/random_noise.hpp"

namespace coset::test {
namespace {

TEST_CASE("bad arguments are refused before any work, with a message that names the culprit") {
  const Circuit circuit = Circuit(3).add("rx", {0}, {0.3});
  const auto check_refused = [&](const PauliSum& observable, PropagateOptions options, const std::string& culprit) {
    CAPTURE(culprit);
    options.on_progress = [](const Progress&) { FAIL_CHECK("the run began"); };
    for (const Engine& engine : public_engines()) {
      CHECK_THROWS_WITH_AS(engine(circuit, observable, options), doctest::Contains(culprit.c_str()),
                           std::invalid_argument);
    }
  };
  const PauliSum z{{"Z0", 1}};
  check_refused({{"Z0 X3", 1}}, {}, "observable");
  check_refused(z, {.repeat = 0}, "repeat");
  check_refused(z, {.cutoff = -1e-9}, "cutoff");
  check_refused(z, {.cutoff = std::numeric_limits<double>::quiet_NaN()}, "cutoff");
  check_refused(z, {.state = "01"}, "state");
  check_refused(z, {.state = "0101"}, "state");
  check_refused(z, {.prepare = Circuit(4).add("h", {3})}, "prepar");
  check_refused(z, {.max_terms = 0}, "terms");
  check_refused(z, {.max_terms = 5, .max_terms_interval = 0}, "interval");
}

TEST_CASE("each repeat is reported as a run of that length would be") {
  const Circuit circuit = ising_step(3, 4, 0.5, 0.4);
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    // The coarser runs of an estimate go by the work of the whole run.
    const PropagateResult result = engine(circuit, {{"Z5", 1}}, {.repeat = 4, .cutoff = 1e-3, .uncertainty = false});
    REQUIRE(result.steps.size() == 4);
    CHECK(bitwise_difference(result, result.steps.back()) == "");
    CHECK(result.sum.size() == result.terms);
    CHECK(result.peak_bytes >= result.terms * sizeof(double));
    CHECK(std::ranges::is_sorted(result.steps, {}, &StepReport::seconds));
    CHECK(std::ranges::is_sorted(result.steps, {}, &StepReport::peak_bytes));
    for (std::size_t repeat = 1; repeat < 4; ++repeat) {
      const PropagateResult shorter =
          engine(circuit, {{"Z5", 1}}, {.repeat = repeat, .cutoff = 1e-3, .uncertainty = false});
      CHECK(bitwise_difference(shorter, result.steps[repeat - 1]) == "");
    }
  }
}

TEST_CASE("callbacks follow the run on the calling thread") {
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    const std::thread::id caller = std::this_thread::get_id();
    std::vector<StepReport> steps;
    std::vector<Progress> passes;
    PropagateOptions options{.repeat = 3, .cutoff = 1e-4};
    options.on_step = [&](const StepReport& step) {
      CHECK((std::this_thread::get_id() == caller));
      steps.push_back(step);
    };
    options.on_progress = [&](const Progress& progress) {
      CHECK((std::this_thread::get_id() == caller));
      passes.push_back(progress);
    };
    const PropagateResult result = engine(ising_step(3, 4, 0.5, 0.4), {{"Z5", 1}}, options);

    REQUIRE(steps.size() == 3);
    for (std::size_t step = 0; step < 3; ++step) {
      CHECK(steps[step].uncertainty == steps[step].dropped_l1);
      steps[step].uncertainty = result.steps[step].uncertainty;
      CHECK(bitwise_difference(steps[step], result.steps[step]) == "");
    }
    REQUIRE(passes.size() >= 3);
    CHECK(std::ranges::is_sorted(passes, {}, &Progress::fraction));
    CHECK(std::ranges::is_sorted(passes, {}, &Progress::steps_done));
    CHECK(passes.front().fraction >= 0);
    CHECK(passes.back().fraction > 2.0 / 3);
    CHECK(passes.back().fraction <= 1);
    CHECK(passes.back().terms == result.terms);
  }
}

TEST_CASE("an exception from a callback ends the run, and the next run is unharmed") {
  struct Cancelled {};
  const Circuit circuit = ising_step(3, 4, 0.5, 0.4);
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    const Outcome before(engine(circuit, {{"Z5", 1}}, {.repeat = 2}));
    int calls = 0;
    const auto cancel = [&](const auto&) {
      ++calls;
      throw Cancelled();
    };
    CHECK_THROWS_AS(engine(circuit, {{"Z5", 1}}, {.repeat = 2, .on_step = cancel}), Cancelled);
    CHECK_THROWS_AS(engine(circuit, {{"Z5", 1}}, {.repeat = 2, .on_progress = cancel}), Cancelled);
    CHECK(calls == 2);
    CHECK(before.bitwise_difference(engine(circuit, {{"Z5", 1}}, {.repeat = 2})) == "");
  }
}

TEST_CASE("the final sum is read largest first, with ties in the order of their strings") {
  const PauliSum observable{{"Z70", 0.5}, {"X1", -2}, {"X0 Y3", -0.5}, {"Z0", 0.5}, {"I", 0.5}, {"Y2", 1}, {"X0", 0.5}};
  const PauliSum ordered{{"X1", -2}, {"Y2", 1}, {"I", 0.5}, {"X0", 0.5}, {"X0 Y3", -0.5}, {"Z0", 0.5}, {"Z70", 0.5}};
  for (const Engine& engine : public_engines()) CHECK(engine(Circuit(71), observable).sum.to_pauli_sum() == ordered);
}

TEST_CASE("the final sum outlives its result and later runs, and its chunks make up the whole") {
  const Circuit circuit = ising_step(4, 4, 0.5, 0.4);
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    const PropagatedSum kept = engine(circuit, {{"Z5", 1}}, {.repeat = 4, .cutoff = 1e-4}).sum;
    const PauliSum whole = kept.to_pauli_sum();
    engine(circuit, {{"X9", 1}}, {.repeat = 4, .cutoff = 1e-4});
    PauliSum joined;
    kept.for_each_chunk([&](const PauliSum& chunk) {
      for (std::size_t term = 0; term < chunk.size(); ++term) joined.add(chunk.string(term), chunk.coefficient(term));
    });
    CHECK(whole.size() > 1000);
    CHECK(joined == whole);
  }
  CHECK(PropagatedSum().size() == 0);
  CHECK(PropagatedSum().to_pauli_sum().empty());
}

TEST_CASE("a run can be continued from its final sum") {
  Random random(5);
  const Circuit circuit = mostly_cliffords(random, 10, 25, 0.6);
  const Engine engine = public_engines().back();
  const PauliSum observable = local_observable(random, 10, 3);
  const PauliSum halfway = engine(circuit, observable, {.repeat = 2, .cutoff = 1e-3}).sum.to_pauli_sum();
  const PauliSum whole = engine(circuit, observable, {.repeat = 3, .cutoff = 1e-3}).sum.to_pauli_sum();
  CHECK(whole.size() > 1000);
  CHECK(difference(engine(circuit, halfway, {.cutoff = 1e-3}).sum.to_pauli_sum(), whole, 0) == "");
}

TEST_CASE("norms, expectations and overlaps of a sum where it lies are those of its terms") {
  for (const std::size_t width : {6, 70, 140}) {
    CAPTURE(width);
    Random random(width);
    const Circuit circuit = mostly_cliffords(random, width, 40, 0.9);
    const PauliSum observable = covering_observable(random, width).add(PauliString("Z1")).add(PauliString(), 0.3);
    const PropagateOptions options{.repeat = 2, .cutoff = 5e-3};
    const PauliSum terms = public_engines().front()(circuit, observable, options).sum.to_pauli_sum();
    REQUIRE(terms.size() > 100);

    // A string may be asked for twice, be missing, or act on qubits that the sum never reached.
    PauliSum strings{{"X5000", 2}, {"Z1 Y5000", 2}};
    std::vector<double> overlaps(2);
    for (int pick = 0; pick < 200; ++pick) {
      const std::size_t term = random.below(terms.size());
      strings.add(terms.string(term), pick - 7);
      overlaps.push_back((pick - 7) * terms.coefficient(term));
    }
    double squares = 0;
    for (std::size_t term = 0; term < terms.size(); ++term) squares += std::pow(terms.coefficient(term), 2);
    const ProductState state = random_state(random, width);
    const double value = propagate_gate_by_gate({Circuit(width), terms, {.state = state}}).steps[0].value;

    std::set<std::pair<double, double>> answers;
    for (const Engine& engine : all_engines()) {
      CAPTURE(engine.name);
      const PropagateResult result = engine(circuit, observable, options);
      const PropagatedSum& sum = result.sum;
      CHECK(sum.l2_norm() == doctest::Approx(std::sqrt(squares)).epsilon(1e-12));
      CHECK(sum.expectation(state) == doctest::Approx(value).epsilon(1e-13));
      CHECK(sum.expectation({}) == result.value);
      CHECK(difference(sum.overlaps(strings), overlaps, 0) == "");
      CHECK(sum.overlap(terms) == doctest::Approx(squares).epsilon(1e-12));
      CHECK(sum.overlaps({}).empty());
      CHECK(sum.to_pauli_sum() == terms);
      answers.emplace(sum.l2_norm(), sum.expectation(state));
    }
    CHECK(answers.size() == 1);
  }
  CHECK(PropagatedSum().l2_norm() == 0);
  CHECK(PropagatedSum().expectation("+") == 0);
  CHECK(PropagatedSum().overlaps({{"Z0", 1}}) == std::vector{0.0});
}

TEST_CASE("on_sum sees the sum of each repeat, which expires when it returns") {
  Random random(6);
  const Circuit circuit = mostly_cliffords(random, 8, 12, 0.6);
  const PauliSum observable = local_observable(random, 8, 3);
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    std::size_t steps = 0;
    std::vector<PropagatedSum> kept;
    const auto check_expired = [&] {
      for (const PropagatedSum& old : kept) {
        CHECK_THROWS_AS(old.l2_norm(), std::logic_error);
        CHECK_THROWS_AS(old.to_pauli_sum(), std::logic_error);
      }
    };
    PropagateOptions options{.repeat = 3, .cutoff = 1e-2, .on_step = [&](const StepReport&) { ++steps; }};
    options.on_sum = [&](const StepReport& report, const PropagatedSum& sum) {
      check_expired();
      kept.push_back(sum);
      REQUIRE(steps == kept.size());
      const GateByGateResult expected =
          propagate_gate_by_gate({circuit, observable, {.repeat = steps, .cutoff = 1e-2}});
      CHECK(difference(sum.to_pauli_sum(), expected.sum) == "");
      CHECK(sum.size() == report.terms);
      CHECK(sum.expectation({}) == report.value);
      CHECK(sum.overlap(expected.sum) == doctest::Approx(std::pow(sum.l2_norm(), 2)).epsilon(1e-12));
    };
    const PropagateResult result = engine(circuit, observable, options);
    CHECK(kept.size() == 3);
    check_expired();
    CHECK(Outcome(engine(circuit, observable, {.repeat = 3, .cutoff = 1e-2})).bitwise_difference(result) == "");

    options.on_sum = [&](const StepReport&, const PropagatedSum& sum) {
      kept = {sum};
      throw std::runtime_error("cancelled");
    };
    CHECK_THROWS_WITH(engine(circuit, observable, options), "cancelled");
    check_expired();
  }
}

TEST_CASE("many observables in one call get the reports of separate runs") {
  Random random(7);
  const Circuit circuit = with_noise(random, mostly_cliffords(random, 40, 40, 0.6), all_noise, 8, 0.2).circuit;
  const std::vector<PauliSum> observables{
      {{"Z39", 1}}, covering_observable(random, 40), {}, local_observable(random, 40, 3)};
  std::size_t steps = 0;
  PropagateOptions options{.repeat = 2, .cutoff = 5e-3, .state = random_state(random, 40)};
  options.prepare = cx_bricks(random, 40, 1, 0.3);
  options.max_terms = 200;
  options.on_step = [&](const StepReport&) { ++steps; };
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    steps = 0;
    const auto reports = engine.expectation_values(circuit, observables, options);
    CHECK_THROWS_AS(engine.expectation_values(circuit, {observables[0], {{"Z40", 1}}}, options), std::invalid_argument);
    CHECK(engine.expectation_values(circuit, {}, options).empty());
    CHECK(steps == 2 * observables.size());
    REQUIRE(reports.size() == observables.size());
    for (std::size_t index = 0; index < reports.size(); ++index) {
      CHECK(bitwise_difference(reports[index], engine(circuit, observables[index], options).steps) == "");
    }
  }
}

}  // namespace
}  // namespace coset::test

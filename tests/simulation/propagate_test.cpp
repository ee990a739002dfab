// The contract of `propagate` around the numbers: arguments, reports, callbacks and the final sum.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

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
  check_refused(z, {.state = "0+1"}, "state");
}

TEST_CASE("each repeat is reported as a run of that length would be") {
  const Circuit circuit = ising_step(3, 4, 0.5, 0.4);
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    const PropagateResult result = engine(circuit, {{"Z5", 1}}, {.repeat = 4, .cutoff = 1e-3});
    REQUIRE(result.steps.size() == 4);
    CHECK(bitwise_difference(result, result.steps.back()) == "");
    CHECK(result.sum.size() == result.terms);
    CHECK(result.peak_bytes >= result.terms * sizeof(double));
    CHECK(std::ranges::is_sorted(result.steps, {}, &StepReport::seconds));
    CHECK(std::ranges::is_sorted(result.steps, {}, &StepReport::peak_bytes));
    for (std::size_t repeat = 1; repeat < 4; ++repeat) {
      const PropagateResult shorter = engine(circuit, {{"Z5", 1}}, {.repeat = repeat, .cutoff = 1e-3});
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
    for (std::size_t step = 0; step < 3; ++step) CHECK(bitwise_difference(steps[step], result.steps[step]) == "");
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

}  // namespace
}  // namespace coset::test

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

constexpr std::uint64_t budget = 16 << 20;

/// Runs that go on at the budget take time in proportion to it.
std::uint64_t tight_budget(const Engine& engine) { return engine.is_on_gpu() ? budget : budget / 4; }

std::optional<MemoryBudgetExceeded> failure_of(const Engine& engine, const Circuit& circuit, const PauliSum& observable,
                                               const PropagateOptions& options) {
  try {
    engine(circuit, observable, options);
  } catch (const MemoryBudgetExceeded& failure) {
    return failure;
  }
  return std::nullopt;
}

TEST_CASE("a deep circuit at the default cutoff stops at the budget, with its finished steps and a cutoff that fits") {
  const PauliSum observable{{"Z24", 1}};
  for (const Circuit& circuit : {ising_step(7, 7, 0.3, 0.25), ising_step(7, 7, 0.6, -std::numbers::pi / 2)}) {
    for (const Engine& engine : all_engines()) {
      CAPTURE(engine.name);
      const auto failure = failure_of(engine, circuit, observable, {.repeat = 10, .memory_budget = budget});
      REQUIRE(failure.has_value());
      CHECK(std::string(failure->what()).find("cutoff") != std::string::npos);

      const std::vector<StepReport>& finished = failure->steps();
      REQUIRE(!finished.empty());
      REQUIRE(finished.size() < 10);
      CHECK(finished.back().peak_bytes <= budget);
      CHECK(bitwise_difference(finished.back(), engine(circuit, observable, {.repeat = finished.size()})) == "");

      const double cutoff = failure->suggested_cutoff();
      CAPTURE(cutoff);
      const auto retry = engine(circuit, observable, {.repeat = 10, .cutoff = cutoff, .memory_budget = budget});
      CHECK(retry.peak_bytes <= budget);
      CHECK(retry.terms > 0);
    }
  }
}

TEST_CASE("one term that bursts the budget within one layer") {
  Circuit circuit(40);
  std::vector<PauliFactor> all_z;
  for (Qubit qubit = 0; qubit < 40; ++qubit) {
    circuit.add("rx", {qubit}, {0.8});
    all_z.push_back({qubit, Pauli::Z});
  }
  const PauliSum observable = PauliSum().add(PauliString(all_z));
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    const auto failure = failure_of(engine, circuit, observable, {.cutoff = 0, .memory_budget = budget});
    REQUIRE(failure.has_value());
    CHECK(failure->steps().empty());
    CHECK(failure->suggested_cutoff() > 0);
  }
}

TEST_CASE("a budget that suffices changes no bit of the result") {
  const Circuit circuit = ising_step(5, 5, 0.3, 0.25);
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    const Outcome free(engine(circuit, {{"Z12", 1}}, {.repeat = 6, .cutoff = 5e-5}));
    const auto bounded = engine(circuit, {{"Z12", 1}}, {.repeat = 6, .cutoff = 5e-5, .memory_budget = budget});
    CHECK(bounded.terms > 10'000);
    CHECK(bounded.peak_bytes <= budget);
    CHECK(free.bitwise_difference(bounded) == "");
    const auto ready =
        engine(circuit, {{"Z12", 1}}, {.repeat = 6, .cutoff = 5e-5, .memory_budget = budget, .raise_cutoff = true});
    CHECK(ready.cutoff == 5e-5);
    CHECK(free.bitwise_difference(ready) == "");
  }
}

TEST_CASE("the fullness of a run tells which budget it needs") {
  constexpr double quarter = std::numbers::pi / 2;
  for (const Circuit& circuit :
       {ising_step(7, 7, 0.3, 0.25), ising_step(7, 7, 0.6, -quarter), ising_step(7, 7, quarter / 2, -quarter)}) {
    for (const Engine& engine : all_engines()) {
      CAPTURE(engine.name);
      double fullness = 0;
      PropagateOptions options{.repeat = 6, .cutoff = 1e-3, .uncertainty = false, .memory_budget = 16 * budget};
      options.on_progress = [&](const Progress& progress) { fullness = std::max(fullness, progress.fullness); };
      const auto largest_fullness = [&] {
        engine(circuit, {{"Z24", 1}}, options);
        return fullness;
      };
      while (largest_fullness() < 1.0 / 32) options.cutoff /= 1.5;
      const double needed = fullness * 16 * budget;
      options.memory_budget = static_cast<std::uint64_t>(needed / 0.75);
      CHECK_FALSE(failure_of(engine, circuit, {{"Z24", 1}}, options).has_value());
      options.memory_budget = static_cast<std::uint64_t>(needed / 1.5);
      CHECK(failure_of(engine, circuit, {{"Z24", 1}}, options).has_value());
    }
  }
}

TEST_CASE("a budget too small for a single term") {
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    CHECK(failure_of(engine, Circuit(1).add("rx", {0}, {0.3}), {{"Z0", 1}}, {.memory_budget = 1}).has_value());
  }
}

TEST_CASE("raise_cutoff finishes within the budget, and goes not much further than it must") {
  const Circuit circuit = ising_step(7, 7, 0.3, 0.25);
  const PauliSum observable{{"Z24", 1}};
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    const std::uint64_t bytes = tight_budget(engine);
    const auto result = engine(circuit, observable, {.repeat = 5, .memory_budget = bytes, .raise_cutoff = true});
    CAPTURE(result.cutoff);
    CHECK(result.peak_bytes <= bytes);
    CHECK(result.steps.front().cutoff == 1e-12);
    CHECK(std::ranges::is_sorted(result.steps, {}, &StepReport::cutoff));
    CHECK(failure_of(engine, circuit, observable, {.repeat = 5, .cutoff = result.cutoff / 8, .memory_budget = bytes}));

    // What was kept is above the cutoff, and all else was counted, once.
    const PauliSum sum = result.sum.to_pauli_sum();
    CHECK(std::abs(sum.coefficient(sum.size() - 1)) > result.cutoff);
    CHECK(std::hypot(result.sum.l2_norm(), result.dropped_l2) == doctest::Approx(1).epsilon(1e-11));
  }
}

TEST_CASE("raise_cutoff finishes a layer that bursts the budget, within its error bound") {
  Circuit circuit(22);
  std::vector<PauliFactor> all_z;
  double exact = 1;
  for (Qubit qubit = 0; qubit < 22; ++qubit) {
    const double angle = 0.02 + 0.001 * qubit;
    circuit.add("rx", {qubit}, {angle}).apply(Channel::dephasing(0.01), {qubit});
    all_z.push_back({qubit, Pauli::Z});
    exact *= 0.8 * std::cos(angle) + 0.6 * std::sin(angle);
  }
  const PauliSum observable = PauliSum().add(PauliString(all_z));
  PropagateOptions options{.cutoff = 0, .state = ProductState(std::vector(22, BlochVector{0, 0.6, 0.8}))};
  options.raise_cutoff = true;
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    options.memory_budget = tight_budget(engine);
    PropagateOptions prepared = options;
    prepared.prepare = circuit;
    for (const auto& result : {engine(circuit, observable, options), engine(Circuit(22), observable, prepared)}) {
      CHECK(result.peak_bytes <= options.memory_budget);
      CHECK(result.cutoff > 0);
      CHECK(result.dropped_l1 < 0.01);
      CHECK(std::abs(result.value - exact) <= result.dropped_l1);
    }
  }
}

TEST_CASE("raise_cutoff finishes within a very small budget, with a preparation too") {
  Random random(1);
  for (const std::size_t width : {12, 200}) {
    const Circuit circuit = cx_bricks(random, width, 4, 1);
    for (const Engine& engine : all_engines()) {
      for (const std::uint64_t bytes : {128 << 10, 256 << 10, 1 << 20}) {
        CAPTURE(engine.name);
        CAPTURE(width);
        CAPTURE(bytes);
        const auto result = engine(circuit, {{"Z5", 1}},
                                   {.repeat = 2, .prepare = circuit, .memory_budget = bytes, .raise_cutoff = true});
        CHECK(result.peak_bytes <= bytes);
        CHECK(result.cutoff > 1e-12);
        CHECK(result.terms > 10);
      }
    }
  }
}

TEST_CASE("the plan of a long circuit counts against the budget") {
  Circuit circuit(2);
  for (int gate = 0; gate < 100'000; ++gate) circuit.add("rx", {0}, {1e-5}).add("rzz", {0, 1}, {0});
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    const auto failure = failure_of(engine, circuit, {{"Z0", 1}}, {.memory_budget = budget, .raise_cutoff = true});
    REQUIRE(failure.has_value());
    CHECK(std::string(failure->what()).find("the circuit of 200,000 gates, with its plan,") != std::string::npos);
    CHECK(failure->suggested_cutoff() == 0);
    CHECK(engine(circuit, {{"Z0", 1}}, {.memory_budget = 8 * budget}).value == doctest::Approx(std::cos(1)));
  }

  const std::atomic<bool> stop = true;
  CHECK_THROWS_WITH_AS(public_engines().front()(circuit, {{"Z0", 1}}, {.stop = &stop}),
                       doctest::Contains("while it was planned"), RunStopped);
}

TEST_CASE("a run whose reports fill the budget says that no cutoff helps") {
  const auto failure = failure_of(public_engines().front(), Circuit(1).add("h", {0}), {{"Z0", 1}},
                                  {.repeat = 1'000'000, .memory_budget = 1 << 20});
  REQUIRE(failure.has_value());
  CHECK(std::string(failure->what()).starts_with("the reports of "));
  CHECK(failure->suggested_cutoff() == 0);
}

TEST_CASE("a gradient whose copies do not fit makes them again, and keeps its bits") {
  Circuit circuit = ising_step(2, 3, 0.4, 0.3);
  for (Qubit qubit = 0; qubit < 6; ++qubit) circuit.apply(Channel::dephasing(0.05), {qubit});
  circuit.add("cx", {1, 4}).reset(0);
  PropagateOptions options{.repeat = 40, .cutoff = 0, .max_weight = 5, .uncertainty = false};
  options.prepare = Circuit(6).add("ry", {2}, {0.3}).add("cx", {2, 3}).add("rx", {3}, {0.2});
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    options.memory_budget = 4 * budget;
    const GradientResult ample = engine.differentiate(circuit, {{"Z4", 1}}, options);
    options.memory_budget = budget / 8;
    const GradientResult tight = engine.differentiate(circuit, {{"Z4", 1}}, options);
    CHECK(ample.peak_bytes > 2 * *options.memory_budget);
    CHECK(tight.peak_bytes <= *options.memory_budget);
    CHECK(bitwise_difference(tight, ample) == "");
  }
}

TEST_CASE("a gradient whose sum does not fit says so") {
  const PropagateOptions options{.repeat = 6, .cutoff = 0, .memory_budget = budget};
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    CHECK_THROWS_WITH_AS(engine.differentiate(ising_step(4, 4, 0.4, 0.3), {{"Z5", 1}}, options),
                         doctest::Contains("with what a gradient adds"), MemoryBudgetExceeded);
  }
}

TEST_CASE("raise_cutoff finishes when all terms are equal") {
  const Circuit circuit = ising_step(1, 24, std::numbers::pi / 4, 0);
  std::vector<PauliFactor> all_z(24);
  for (Qubit qubit = 0; qubit < 24; ++qubit) all_z[qubit] = {qubit, Pauli::Z};
  for (const Engine& engine : public_engines()) {
    CAPTURE(engine.name);
    const auto result = engine(circuit, PauliSum().add(PauliString(all_z)),
                               {.memory_budget = tight_budget(engine), .raise_cutoff = true});
    CHECK(result.peak_bytes <= tight_budget(engine));
    CHECK(std::hypot(result.sum.l2_norm(), result.dropped_l2) == doctest::Approx(1).epsilon(1e-11));
  }
}

}  // namespace
}  // namespace coset::test

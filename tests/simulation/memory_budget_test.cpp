#include <doctest/doctest.h>

#include <numbers>
#include <optional>

#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

constexpr std::uint64_t budget = 16 << 20;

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
  }
}

TEST_CASE("a budget too small for a single term") {
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    CHECK(failure_of(engine, Circuit(1).add("rx", {0}, {0.3}), {{"Z0", 1}}, {.memory_budget = 1}).has_value());
  }
}

}  // namespace
}  // namespace coset::test

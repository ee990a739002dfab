#include "checks.hpp"

#include <doctest/doctest.h>

#include "compare.hpp"
#include "engines.hpp"

namespace coset::test {
namespace {

bool has_channels(const NoisyCircuit& noisy) {
  for (std::size_t gate = 0; gate < noisy.circuit.size(); ++gate) {
    if (noisy.channel_at(gate) != nullptr) return true;
  }
  return false;
}

}  // namespace

PropagateResult run_everywhere(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) {
  const std::vector<Engine> engines = engines_under_strain();
  PropagateResult result = engines.front()(circuit, observable, options);
  const Outcome outcome(result);
  for (const Engine& engine : std::span(engines).subspan(1)) {
    CAPTURE(engine.name);
    CHECK(outcome.bitwise_difference(engine(circuit, observable, options)) == "");
  }
  return result;
}

void check_same_run(const PropagateResult& result, const GateByGateResult& expected) {
  REQUIRE(!expected.met_tie);
  REQUIRE(result.steps.size() == expected.steps.size());
  for (std::size_t step = 0; step < expected.steps.size(); ++step) {
    CAPTURE(step);
    CHECK(result.steps[step].terms == expected.steps[step].terms);
    CHECK(result.steps[step].value == doctest::Approx(expected.steps[step].value).epsilon(1e-12));
    CHECK(result.steps[step].dropped_l1 == doctest::Approx(expected.steps[step].dropped_l1).epsilon(1e-10));
    CHECK(result.steps[step].dropped_l2 == doctest::Approx(expected.steps[step].dropped_l2).epsilon(1e-10));
  }
  CHECK(difference(result.sum.to_pauli_sum(), expected.sum) == "");
}

PauliSum check_rule(const Problem& problem) {
  GateByGateResult expected = propagate_gate_by_gate(problem);
  // The oracle has no uncertainty, whose coarser runs would take most of the time.
  PropagateOptions options = problem.all_options();
  options.uncertainty = false;
  const PropagateResult result = run_everywhere(problem.noisy.circuit, problem.observable, options);
  check_same_run(result, expected);
  if (!problem.prepare && !has_channels(problem.noisy)) CHECK(result.meetings == expected.steps.back().meetings);
  return std::move(expected.sum);
}

PauliSum check_rule(const NoisyCircuit& noisy, const PauliSum& observable, const PropagateOptions& options) {
  return check_rule({noisy, observable, options});
}

}  // namespace coset::test

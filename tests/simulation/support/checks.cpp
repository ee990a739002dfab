#include "checks.hpp"

#include <doctest/doctest.h>

#include "compare.hpp"
#include "engines.hpp"

namespace coset::test {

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
  check_same_run(run_everywhere(problem.noisy.circuit, problem.observable, problem.all_options()), expected);
  return std::move(expected.sum);
}

PauliSum check_rule(const NoisyCircuit& noisy, const PauliSum& observable, const PropagateOptions& options) {
  return check_rule({noisy, observable, options});
}

}  // namespace coset::test

#include <coset/simulation/distributed/agreement.hpp>
#include <coset/simulation/engine/run.hpp>
#include <coset/simulation/engine/run_checks.hpp>
#include <coset/simulation/engine/runs.hpp>

namespace coset::detail {

PropagateResult run_propagation(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                                const PropagateOptions& options) {
  PropagateResult result;
  Ranks::of(options.communicator).together([&] {
    check_run(circuit, {&observable, 1}, options);
    const Run::Clock::time_point began = Run::Clock::now();
    RunMemory memory(backend, options);
    const RunPlan plan = memory.plan(circuit, {&observable, 1}, false);
    check_same_run(backend, plan, {&observable, 1}, options);
    Run run(backend, plan, observable, options, memory, began);
    run.within_budget([&] { run.go_forward(); });
    run.last_sum().store().release_scratch();
    result = {run.steps().back(), run.steps(),
              as_propagated_sum(std::make_shared<const StoredSum>(run.last_sum().stored()))};
  });
  return result;
}

std::vector<std::vector<StepReport>> run_observables(const Backend& backend, const Circuit& circuit,
                                                     std::span<const PauliSum> observables,
                                                     const PropagateOptions& options) {
  std::vector<std::vector<StepReport>> reports;
  Ranks::of(options.communicator).together([&] {
    check_run(circuit, observables, options);
    Run::Clock::time_point began = Run::Clock::now();
    RunMemory memory(backend, options);
    const RunPlan plan = memory.plan(circuit, observables, false);
    check_same_run(backend, plan, observables, options);
    for (const PauliSum& observable : observables) {
      memory.terms()->reset_peak();
      Run run(backend, plan, observable, options, memory, began);
      run.within_budget([&] { run.go_forward(); });
      reports.push_back(run.steps());
      began = Run::Clock::now();
    }
  });
  return reports;
}

}  // namespace coset::detail

#include "coset_run.hpp"

#include <simulation/support/overridden.hpp>

#include <memory>

#include "harness.hpp"
#include "with_space.hpp"

namespace coset::perf {
namespace {

std::function<StepReport()> bind_run(Backend backend, const Case& chosen, Variant variant, PropagateOptions options) {
  const PauliSum observable{{chosen.run.observable, 1}};
  options.repeat = chosen.run.repeat;
  options.cutoff = chosen.run.cutoff;
  options.state = chosen.state;
  options.reorder = variant.reorder;
  const auto workspace = std::make_shared<PropagateWorkspace>();
  options.workspace = workspace.get();
  return [backend, variant, observable, options, workspace, circuit = chosen.step().circuit] {
    StepReport report;
    with_space(backend, [&](const auto& space) {
      PropagateResult result;
      const double seconds = seconds_of([&] {
        result = detail::run_propagation(test::backend_with(space, {.portable = variant.portable}), circuit, observable,
                                         options);
      });
      report = result.steps.back();
      report.seconds = seconds;
    });
    return report;
  };
}

}  // namespace

std::function<StepReport()> prepare_coset(Backend backend, const Case& chosen, Variant variant,
                                          PropagateOptions options) {
  Case start = chosen;
  start.run = {chosen.run.observable, 1, 1e-2};
  bind_run(backend, start, variant, {})();
  return bind_run(backend, chosen, variant, std::move(options));
}

}  // namespace coset::perf

// The ways to run a propagation in this build, behind one type, so that test files need not include Kokkos.
#pragma once

#include <coset/simulation/echo.hpp>
#include <coset/simulation/gradient.hpp>
#include <coset/simulation/run/backend.hpp>
#include <coset/simulation/sweep.hpp>

#include <functional>
#include <string>
#include <vector>

namespace coset::detail {
struct ReplaySpace;
}

namespace coset::test {

/// An execution space, with or without overrides.
struct Engine {
  template <class Result, class Observable = PauliSum>
  using Call = std::function<Result(const Circuit&, const Observable&, const PropagateOptions&)>;

  std::string name;
  Call<PropagateResult> run;
  Call<GradientResult> differentiate;
  std::function<EchoResult(const Circuit&, const PauliSum&, const EchoOptions&)> echo = {};
  Call<std::vector<std::vector<StepReport>>, std::vector<PauliSum>> expectation_values = {};  ///< of public engines
  std::function<std::vector<std::vector<StepReport>>(const Circuit&, const std::vector<PauliSum>&, const SweepPoints&,
                                                     const PropagateOptions&)>
      sweep = {};  ///< the same

  bool is_on_gpu() const { return name.starts_with("Cuda") || name.starts_with("HIP"); }

  PropagateResult operator()(const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options = {}) const {
    return run(circuit, observable, options);
  }
};

/// An empty store of the host back end.
std::unique_ptr<detail::TermStore> host_store(const detail::StoreSettings& settings);

/// The public functions on each space that is built, slowest first.
std::vector<Engine> public_engines();

/// Each space that is built, with these overrides.
std::vector<Engine> engines_with(const detail::EngineOverrides& overrides);

/// Each space that is built: as a batch uses it, with the kernels of a device, and with threads that share each set.
std::vector<detail::ReplaySpace> replay_spaces();

/// The tuned host path with each instruction set before this processor's best.
std::vector<Engine> engines_for_older_processors();

/// The public engines, then the portable kernels on each space.
std::vector<Engine> all_engines();

/// All engines, those for older processors, and then each with sizes that force many splits.
std::vector<Engine> engines_under_strain();

}  // namespace coset::test

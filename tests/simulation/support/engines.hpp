// The ways to run a propagation in this build, behind one type, so that test files need not include Kokkos.
#pragma once

#include <coset/simulation/engine/overrides.hpp>
#include <coset/simulation/propagate.hpp>

#include <functional>
#include <string>
#include <vector>

namespace coset::test {

/// An execution space, with or without overrides.
struct Engine {
  using Run = std::function<PropagateResult(const Circuit&, const PauliSum&, const PropagateOptions&)>;

  std::string name;
  Run run;

  PropagateResult operator()(const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options = {}) const {
    return run(circuit, observable, options);
  }
};

/// The public `propagate` on each space that is built, slowest first.
std::vector<Engine> public_engines();

/// Each space that is built, with these overrides.
std::vector<Engine> engines_with(const detail::EngineOverrides& overrides);

/// The public engines, then the portable kernels on each space.
std::vector<Engine> all_engines();

}  // namespace coset::test

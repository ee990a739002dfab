#pragma once

#include <coset/simulation/propagate.hpp>

#include <functional>

#include "backend.hpp"
#include "workloads.hpp"

namespace coset::perf {

struct Variant {
  bool portable = false;  ///< see EngineOverrides
  bool reorder = false;
};

/// Builds the circuit of a case, and starts the threads or loads the device code. Each call of the result is one run of
/// Coset, whose `seconds` are those of the whole call of `propagate`. The runs share a workspace. The case and the
/// variant override their own `options`.
std::function<StepReport()> prepare_coset(Backend backend, const Case& chosen, Variant variant = {},
                                          PropagateOptions options = {});

}  // namespace coset::perf

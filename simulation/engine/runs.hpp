// The parts of the public calls that are the same on every back end.
#pragma once

#include <coset/simulation/distributed/exchange_space.hpp>
#include <coset/simulation/engine/overrides.hpp>
#include <coset/simulation/engine/term_store.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace coset::detail {

/// What a run needs from the execution space.
struct Backend {
  /// They include what waits in a workspace, which may be null.
  std::function<std::uint64_t(const PropagateWorkspace*)> free_bytes;
  std::function<std::unique_ptr<TermStore>(const StoreSettings&)> make_store;
  EngineOverrides overrides;
  bool is_on_host = true;

  // For a run on many ranks.
  bool is_tiled = false;
  /// Tells the memory where the terms lie from the others of this machine.
  std::function<std::uint64_t()> memory_name = {};
  std::function<std::unique_ptr<ExchangeSpace>(bool mpi_reaches_device)> make_exchange_space = {};
};

PropagateResult run_propagation(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                                const PropagateOptions& options);

std::vector<std::vector<StepReport>> run_observables(const Backend& backend, const Circuit& circuit,
                                                     std::span<const PauliSum> observables,
                                                     const PropagateOptions& options);

GradientResult run_gradient(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                            const PropagateOptions& options);

}  // namespace coset::detail

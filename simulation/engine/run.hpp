#pragma once

#include <coset/simulation/engine/overrides.hpp>
#include <coset/simulation/engine/term_store.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace coset::detail {

/// What a run needs from the execution space.
struct Backend {
  std::function<std::uint64_t()> free_bytes;
  std::function<std::unique_ptr<TermStore>(const StoreSettings&)> make_store;
};

/// The part of coset::propagate that is the same on every back end.
PropagateResult run_propagation(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                                const PropagateOptions& options, const EngineOverrides& overrides);

}  // namespace coset::detail

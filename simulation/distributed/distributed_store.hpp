#pragma once

#include <coset/simulation/engine/runs.hpp>

#include <memory>

namespace coset::detail {

/// A store of `backend` if `options` have one rank. Otherwise, one that joins such a store on each rank into a whole.
/// `settings.memory_budget` is that of one rank.
std::unique_ptr<TermStore> make_store_on_ranks(const Backend& backend, const StoreSettings& settings,
                                               const PropagateOptions& options);

}  // namespace coset::detail

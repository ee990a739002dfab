#pragma once

#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/store/term_store.hpp>

#include <functional>
#include <memory>

namespace coset::detail {

/// What one rank brings to a store that spans ranks.
struct RankParts {
  std::function<std::unique_ptr<TermStore>(const StoreSettings&)> make_store;
  ExchangeSpace space;
  std::size_t chunk_bytes = 0;  ///< if not 0, how much a rank sends at a time
  int position_bits = 0;        ///< if not 0, PremergeSettings::position_bits
};

/// Joins a store on each of the ranks of `options` into a whole. `settings.memory_budget` is that of one rank.
std::unique_ptr<TermStore> make_distributed_store(const RankParts& parts, const StoreSettings& settings,
                                                  const PropagateOptions& options);

}  // namespace coset::detail

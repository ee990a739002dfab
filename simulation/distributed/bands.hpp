// Puts a sum on many ranks in order, a part at a time, with no rank holding more than its share of that part.
#pragma once

#include <coset/simulation/engine/term_order.hpp>
#include <coset/simulation/engine/term_store.hpp>

#include <cstdint>
#include <functional>
#include <span>

namespace coset::detail {

/// A run of the sequence of all terms.
struct Band {
  int holder;
  std::uint64_t first;         ///< the position of its first term
  std::span<const Word> rows;  ///< in order; empty on the other ranks
};

/// Calls `visit` on all ranks for each band in turn. Together, the ranks hold about `rows_at_a_time` in bands.
void for_each_band(const TermStore& store, const TermOrder& order, std::uint64_t rows_at_a_time,
                   const std::function<void(const Band&)>& visit);

}  // namespace coset::detail

// Puts a sum in order a part at a time, so that no sorted copy of all of it is needed. The ranks share each part.
#pragma once

#include <coset/simulation/store/term_store.hpp>
#include <coset/simulation/terms/term_order.hpp>

#include <cstdint>
#include <functional>
#include <span>

namespace coset::detail {

/// A run of the sequence of all terms.
struct SortedPart {
  int holder;
  std::uint64_t first;         ///< the position of its first term
  std::span<const Word> rows;  ///< in order; empty on the other ranks
};

/// Calls `visit` on all `ranks` for each band in turn. They are the ranks of the store, or else this one alone, which
/// is then shown its own rows.
///
/// The bands are made to fit the part of the store's budget that is free. Each takes one reading of all rows, so a band
/// has a 256th of a rank's rows even if that does not fit. It has at most an eighth, or `small_band_rows` if that is
/// more.
void for_each_sorted_part(const Ranks& ranks, const TermStore& store, const TermOrder& order,
                          std::uint64_t small_band_rows, const std::function<void(const SortedPart&)>& visit);

}  // namespace coset::detail

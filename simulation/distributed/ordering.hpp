// The order that terms are read in, and how the terms of a sum that may span ranks are selected and sorted without ever
// being gathered.
#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/pauli_string.hpp>
#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/store/term_store.hpp>
#include <coset/simulation/terms/row.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace coset::detail {

/// The order that terms are read in: largest magnitude first, and ties in the order of their strings.
class TermOrder {
 public:
  TermOrder(const std::vector<Qubit>& qubit_of_slot, RowShape shape);

  /// Returns the numbers of some rows, in this order.
  std::vector<std::size_t> of(std::span<const Word> rows) const;

  bool precedes(const Word* row, const Word* other) const {
    const Word own = row[shape_.key_words()] << 1;  // without the sign, magnitudes compare as their bits do
    const Word others = other[shape_.key_words()] << 1;
    return own != others ? own > others : string_precedes(row, other);
  }

 private:
  bool string_precedes(const Word* key, const Word* other) const;
  /// Two rows compare as their sequences of these words do. A sequence ends with its first 0.
  Word word(const Word* row, std::size_t depth) const;
  Word spelling(const Word* key, std::size_t index) const;

  RowShape shape_;
  std::vector<std::size_t> place_of_slot_;
};

/// Implements TermStore::find_priority for the terms of all ranks. No term moves: the ranks add up counts, one digit of
/// the answer at a time. The result need not be a term's priority, but it divides the terms in the same place and has
/// the same exponent. With `is_rough` it stops at two digits, and fewer than `above` terms may then exceed it.
Priority find_shared_priority(const Ranks& ranks, RowPort& port, std::uint64_t above, std::span<const Word> tie_hash,
                              bool is_rough);

/// Consecutive terms of the sorted sum, which one rank holds.
struct SortedPart {
  int holder;
  std::uint64_t first;         ///< the position of its first term
  std::span<const Word> rows;  ///< in order; empty on the other ranks
};

/// Sorts a sum a part at a time, so that no copy of all of it is needed, and calls `visit` on all `ranks` for each part
/// in turn. `ranks` are those of the store, or else this one alone, which is then shown its own rows.
///
/// The parts are made to fit the part of the store's budget that is free. Each takes one reading of all rows, so a part
/// has a 256th of a rank's rows even if that does not fit. It has at most an eighth, or `small_part_rows` if that is
/// more.
void for_each_sorted_part(const Ranks& ranks, const TermStore& store, const TermOrder& order,
                          std::uint64_t small_part_rows, const std::function<void(const SortedPart&)>& visit);

}  // namespace coset::detail

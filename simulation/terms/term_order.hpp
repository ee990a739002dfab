#pragma once

#include <coset/simulation/pauli_string.hpp>
#include <coset/simulation/terms/row.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

/// The order that terms are read in: largest magnitude first, and ties in the order of their strings.
class TermOrder {
 public:
  TermOrder(const std::vector<Qubit>& qubit_of_slot, RowShape shape);

  /// The numbers of some rows, in that order.
  std::vector<std::size_t> of(std::span<const Word> rows) const;

  bool precedes(const Word* row, const Word* other) const {
    const Word own = row[shape_.key_words()] << 1;  // without the sign, magnitudes compare as their bits do
    const Word others = other[shape_.key_words()] << 1;
    return own != others ? own > others : string_precedes(row, other);
  }

 private:
  bool string_precedes(const Word* key, const Word* other) const;
  /// Rows compare as the sequences of these do. A sequence ends with its first 0.
  Word word(const Word* row, std::size_t depth) const;
  Word spelling(const Word* key, std::size_t index) const;

  RowShape shape_;
  std::vector<std::size_t> place_of_slot_;
};

}  // namespace coset::detail

// How the codes of several key columns share as few words as their ranges allow. Needs no Kokkos.
#pragma once

#include <coset/algorithms/tables/cells.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail::tables {

/// The least and the greatest code in a column, or bounds on them.
struct CodeRange {
  Word least = 0;
  Word greatest = 0;
};

CodeRange range_of_type(ColumnType type);

/// Where one key lies: `code - least` takes `bits` bits of word `word`, from `shift` up.
struct KeyField {
  Word least = 0;
  int word = 0;
  int shift = 0;
  int bits = 0;
};

/// Rows are in key order if they are in order of word 0, then of word 1, and so on. No key spans two words.
struct KeyPacking {
  std::vector<KeyField> fields;  ///< for each key
  std::vector<int> word_bits;    ///< for each word, how many of its low bits are in use

  explicit KeyPacking(const std::vector<CodeRange>& ranges);

  /// A bound on the number of groups among `rows` rows.
  [[nodiscard]] std::size_t most_groups(std::size_t rows) const;
};

}  // namespace coset::detail::tables

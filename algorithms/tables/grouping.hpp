// What every method of group-by starts from: the checked arguments as raw columns, and the layouts of partial groups
// and of packed keys. Needs no Kokkos.
#pragma once

#include <coset/algorithms/aggregate.hpp>
#include <coset/algorithms/schema.hpp>
#include <coset/algorithms/tables/folds.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail::tables {

struct Grouping {
  std::vector<Cells> keys;
  std::vector<Measure> measures;
  Schema result;
};

/// `columns` are those of `schema`. Throws std::invalid_argument as coset::group_by does.
Grouping check_grouping(const Schema& schema, const std::vector<Cells>& columns, const std::vector<ColumnRef>& keys,
                        const std::vector<Aggregate>& aggregates);

/// The groups that a hash method finds in each part of a table. Grouping these rows in turn gives the table's groups.
///
/// A column has room for `capacity` rows. Those of the keys hold codes, and those of the measures hold states.
struct PartialGroups {
  Word* words = nullptr;
  std::size_t capacity = 0;
  std::size_t keys = 0;

  [[nodiscard]] static std::size_t words_for(const Grouping& grouping, std::size_t capacity) {
    return capacity * (grouping.keys.size() + (max_state_words * grouping.measures.size()));
  }

  [[nodiscard]] COSET_INLINE Word* codes(std::size_t key) const { return words + (key * capacity); }
  [[nodiscard]] COSET_INLINE Word* states(std::size_t measure) const {
    return codes(keys + (max_state_words * measure));
  }
};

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

/// Packs the codes of several key columns into as few words as their ranges allow. No key spans two words. Rows are in
/// key order if they are in order of word 0, then of word 1, and so on.
struct KeyPacking {
  std::vector<KeyField> fields;  ///< for each key
  std::vector<int> word_bits;    ///< for each word, how many of its low bits are in use

  explicit KeyPacking(const std::vector<CodeRange>& ranges);

  /// A bound on the number of groups among `rows` rows.
  [[nodiscard]] std::size_t most_groups(std::size_t rows) const;
};

}  // namespace coset::detail::tables

// A group-by whose arguments have been checked, in terms of raw columns. Needs no Kokkos.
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

}  // namespace coset::detail::tables

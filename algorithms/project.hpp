// Column projection: any selection or permutation of a table's columns, as a copy. Link Coset::tables.
#pragma once

#include <coset/algorithms/table.hpp>

#include <optional>
#include <vector>

namespace coset {

/// A table whose column i is a copy of column `columns[i]` of `source`. A column may be taken twice. The capacity and
/// both row counts carry over, and so do names and sort labels unless `schema` gives others.
///
/// Runs on `space` and returns without waiting for it. The result keeps `source` alive for as long as it is read.
///
/// Throws std::invalid_argument, before any work, if a column does not exist, or `schema` has another length or other
/// types. If an allocation fails, the copies queued so far finish before anything is freed.
template <class Space>
Table<Space> project(const Space& space, const Table<Space>& source, const std::vector<ColumnRef>& columns,
                     const std::optional<Schema>& schema = {});

/// Does `result = project(...)`, but allocates nothing if `result` has the right types and capacity, and nothing else
/// shares its memory. Work that reads the old `result` through raw pointers must be on its instance, or be done.
template <class Space>
void project_into(const Space& space, const Table<Space>& source, const std::vector<ColumnRef>& columns,
                  Table<Space>& result, const std::optional<Schema>& schema = {});

/// `project(space, source, {1, 0})`. Throws std::invalid_argument unless `source` has exactly two columns.
template <class Space>
Table<Space> swap_columns(const Space& space, const Table<Space>& source);

}  // namespace coset

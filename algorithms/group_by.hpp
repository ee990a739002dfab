// Group-by on any number of key columns. Link Coset::tables.
#pragma once

#include <coset/algorithms/aggregate.hpp>
#include <coset/algorithms/table.hpp>
#include <coset/core/workspace.hpp>

#include <vector>

namespace coset {

/// A table with one row for each distinct combination of `keys`: the key columns, then the aggregates. Rows ascend by
/// the first key, then by the second, and so on. As keys, -0.0 is +0.0, and all NaNs are one that comes last.
///
/// For one input, back end, model of GPU and `options`, the result is the same bit for bit on any number of threads.
///
/// Runs on `space`, and waits for it only to grow `workspace` and for `options.inspect_keys`. The result keeps `source`
/// alive for as long as it is read, and its row count may be known only on the device.
///
/// Throws std::invalid_argument, before any work, if there is no key or no aggregate, or a column does not exist.
template <class Space>
Table<Space> group_by(const Space& space, const Table<Space>& source, const std::vector<ColumnRef>& keys,
                      const std::vector<Aggregate>& aggregates, Workspace<Space>& workspace,
                      GroupByOptions options = {});

}  // namespace coset

// The operations of each execution space that is built, on plain tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "plain_table.hpp"

namespace coset::test {

struct GroupByCall {
  std::vector<ColumnRef> keys;
  std::vector<Aggregate> aggregates;
  GroupByOptions options = {};
  std::optional<std::uint64_t> hidden_rows = {};  ///< a row count that only the device is to know
};

struct GroupByOutcome {
  PlainTable table;
  std::size_t capacity = 0;
  std::size_t workspace_bytes = 0;
};

struct Backend {
  std::string name;
  bool is_host = true;
  std::function<GroupByOutcome(const PlainTable&, const GroupByCall&)> group_by;

  /// Writes the first rows of a table, with a count that only the device knows.
  std::function<void(const std::filesystem::path&, const PlainTable&, std::uint64_t)> write;
  std::function<PlainTable(const std::filesystem::path&)> read;
};

std::vector<Backend> backends();

}  // namespace coset::test

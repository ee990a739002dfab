// What a group-by computes. Needs no Kokkos.
#pragma once

#include <coset/algorithms/schema.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace coset {

/// Each takes a column of any type. docs/tables.md has the rules for overflow, NaN and signed zero.
enum class Statistic : std::uint8_t {
  count,     ///< of rows, as uint64
  sum,       ///< as int64 for signed integers, uint64 for unsigned ones and bool, and float64 for floats
  min,       ///< in the column's type
  max,       ///< in the column's type
  mean,      ///< as float64
  logsumexp  ///< log(sum of exp(x)), as float64
};

struct Aggregate {
  Statistic statistic = Statistic::count;
  std::optional<ColumnRef> column = {};  ///< only `count` needs none

  /// Of the result's column. If it is empty, the statistic and the place among the aggregates, as in "sum_1".
  std::string name = {};
};

struct GroupByOptions {
  /// Lets the call look at the keys and choose its method, for which it waits on its execution space instance.
  /// Without this it always sorts, by every bit of the keys' types, and reads nothing back.
  bool inspect_keys = true;
};

}  // namespace coset

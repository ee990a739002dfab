#include <coset/io/qasm/outcomes.hpp>

#include <coset/simulation/circuit.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace coset::detail::qasm {
namespace {

/// The values of `table` for each outcome of `columns`. One of its own that is not among those is taken to be 0.
std::vector<Integer> values_over(const Outcomes& table, const std::vector<Parity>& columns) {
  std::vector<std::size_t> indices = {0};
  for (const Parity& column : columns) {
    std::size_t step = 0;
    for (std::size_t own = 0; own < table.parities.size(); ++own) {
      if (table.parities[own] == column) step |= std::size_t{1} << own;
    }
    for (std::size_t i = 0, half = indices.size(); i < half; ++i) indices.push_back(indices[i] | step);
  }
  std::vector<Integer> values(indices.size());
  std::ranges::transform(indices, values.begin(), [&](std::size_t index) { return table.values[index]; });
  return values;
}

bool is_unchanged_by_flipping(const Outcomes& table, std::size_t columns) {
  for (std::size_t index = 0; index < table.values.size(); ++index) {
    if (table.values[index] != table.values[index ^ columns]) return false;
  }
  return true;
}

/// Drops a column that does not matter, or joins two that matter only through their exclusive or. Returns whether it
/// found any.
bool drop_a_column(Outcomes& table) {
  for (std::size_t last = 0; last < table.parities.size(); ++last) {
    for (std::size_t first = last + 1; first-- > 0;) {
      if (!is_unchanged_by_flipping(table, std::size_t{1} << first | std::size_t{1} << last)) continue;
      Parity joined;
      std::ranges::set_symmetric_difference(table.parities[first], table.parities[last], std::back_inserter(joined));
      table.parities[first] = std::move(joined);
      table.parities[last].clear();
      std::vector<Parity> columns = table.parities;
      std::erase(columns, Parity());
      std::ranges::sort(columns);
      columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
      table.values = values_over(table, columns);
      table.parities = std::move(columns);
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Outcomes> tabulate(const Outcomes& left, const Outcomes& right,
                                 const std::function<Integer(Integer, Integer)>& function) {
  Outcomes table;
  std::ranges::set_union(left.parities, right.parities, std::back_inserter(table.parities));
  if (table.parities.size() > Circuit::max_condition_bits) return {};
  std::ranges::transform(values_over(left, table.parities), values_over(right, table.parities),
                         std::back_inserter(table.values), std::cref(function));
  while (drop_a_column(table)) {
  }
  return table;
}

}  // namespace coset::detail::qasm

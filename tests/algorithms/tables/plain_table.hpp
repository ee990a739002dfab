// Tables as standard containers, and their group-by through a std::map. Shares no arithmetic with the library.
#pragma once

#include <coset/algorithms/aggregate.hpp>
#include <coset/algorithms/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <random>
#include <string>
#include <variant>
#include <vector>

namespace coset::test {

/// An item of any column. A bool is unsigned.
using Number = std::variant<std::int64_t, std::uint64_t, double>;

struct PlainColumn {
  Field field;
  std::vector<char> bytes = {};

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Number operator[](std::size_t row) const;
  [[nodiscard]] double real(std::size_t row) const { return std::get<double>((*this)[row]); }
  void append(Number number);

  friend bool operator==(const PlainColumn&, const PlainColumn&) = default;
};

using PlainTable = std::vector<PlainColumn>;

/// Calls `visit(T())` for the item type `T`.
template <class Visit>
void visit_type(ColumnType type, const Visit& visit) {
  const auto try_each = [&](auto... items) {
    ((detail::column_type_of<decltype(items)>() == type ? visit(items) : void()), ...);
  };
  try_each(bool(), std::int32_t(), std::uint32_t(), std::int64_t(), std::uint64_t(), float(), double());
}

template <class T>
PlainColumn column_of(const std::string& name, std::initializer_list<T> items) {
  PlainColumn column{{name, detail::column_type_of<T>(), name}, std::vector<char>(items.size() * sizeof(T))};
  if (items.size() != 0) std::memcpy(column.bytes.data(), items.begin(), column.bytes.size());
  return column;
}

Schema schema_of(const PlainTable& table);

/// The first rows of each column.
PlainTable head_of(PlainTable table, std::size_t rows);

enum class Spread : std::uint8_t {
  narrow,  ///< neighbouring whole numbers
  wide,    ///< any finite number
  edges    ///< also the limits of the type, both zeros, infinities and NaNs
};

/// Items drawn from at most `distinct` values.
PlainColumn random_column(const std::string& name, ColumnType type, std::size_t rows, std::size_t distinct,
                          Spread spread, std::mt19937_64& random);

/// One column of each type, named after it, with edge values.
PlainTable table_of_every_type(std::size_t rows, std::uint64_t seed);

/// How `result` differs from the group-by of `table`, or nothing. Real sums may differ by their rounding.
std::string group_by_fault(const PlainTable& table, const std::vector<ColumnRef>& keys,
                           const std::vector<Aggregate>& aggregates, const PlainTable& result);

}  // namespace coset::test

#include "plain_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <sstream>
#include <type_traits>

namespace coset::test {
namespace {

using Rows = std::vector<std::size_t>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
Number number_of(T item) {
  using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  return static_cast<std::conditional_t<std::is_floating_point_v<T>, double, Wide>>(item);
}

template <class T>
T convert(Number number) {
  return std::visit([](auto value) { return static_cast<T>(value); }, number);
}

bool is_nan(Number number) { return std::isnan(convert<double>(number)); }
bool is_negative(Number number) { return std::signbit(convert<double>(number)); }

template <class T>
T draw(Spread spread, std::size_t index, std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, bool>) {
    return index % 2 == 1;
  } else if (spread == Spread::narrow) {
    return static_cast<T>(static_cast<std::int64_t>(index) + (std::is_signed_v<T> ? -7 : 1000));
  } else if constexpr (std::is_floating_point_v<T>) {
    const std::array<T, 8> edges = {0,
                                    -T{0},
                                    Limits::infinity(),
                                    -Limits::infinity(),
                                    Limits::quiet_NaN(),
                                    -Limits::signaling_NaN(),
                                    Limits::denorm_min(),
                                    -Limits::min()};
    if (spread == Spread::edges && random() % (index + 2) < 2) return edges[random() % edges.size()];
    return std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random), static_cast<int>(random() % 24) - 12);
  } else {
    const std::array<T, 4> edges = {Limits::min(), Limits::max(), 0, static_cast<T>(-1)};
    return spread == Spread::edges && index < edges.size() ? edges[index] : static_cast<T>(random());
  }
}

struct KeyLess {
  bool operator()(const std::vector<Number>& a, const std::vector<Number>& b) const {
    return std::ranges::lexicographical_compare(a, b,
                                                [](Number x, Number y) { return is_nan(y) ? !is_nan(x) : x < y; });
  }
};

/// A number, and how far a double may be from it.
struct Expected {
  Number number;
  double tolerance = 0;

  [[nodiscard]] bool admits(Number found) const {
    if (is_nan(number)) return is_nan(found);
    if (found == number) return is_negative(found) == is_negative(number);
    return tolerance > 0 && std::isfinite(tolerance) &&
           std::abs(convert<double>(found) - convert<double>(number)) <= tolerance;
  }
};

Expected real_sum(const PlainColumn& values, const Rows& rows, std::size_t divisor) {
  long double sum = -0.0L;
  long double size = 0;
  for (const std::size_t row : rows) {
    sum += convert<long double>(values[row]);
    size += std::abs(convert<long double>(values[row]));
  }
  const long double tolerance = 0x1p-50 * std::sqrt(static_cast<double>(rows.size())) * size;
  return {static_cast<double>(sum / divisor), static_cast<double>(tolerance / divisor) + 0x1p-1074};
}

Expected integer_sum(const PlainColumn& values, const Rows& rows) {
  std::uint64_t sum = 0;
  for (const std::size_t row : rows) sum += convert<std::uint64_t>(values[row]);
  if (std::holds_alternative<std::int64_t>(values[rows[0]])) return {static_cast<std::int64_t>(sum)};
  return {sum};
}

Number extreme(const PlainColumn& values, const Rows& rows, bool least) {
  Number best = values[rows[0]];
  for (const std::size_t row : rows) {
    const Number value = values[row];
    if (is_nan(value)) return not_a_number;
    if (value == best ? is_negative(value) == least : (value < best) == least) best = value;
  }
  return best;
}

Expected log_sum_exp(const PlainColumn& values, const Rows& rows) {
  const auto largest = convert<double>(extreme(values, rows, false));
  if (!std::isfinite(largest)) return {largest};
  long double sum = 0;
  for (const std::size_t row : rows) sum += std::exp(convert<double>(values[row]) - largest);
  return {static_cast<double>(largest + std::log(sum)), 1e-12 + (1e-15 * std::abs(largest))};
}

Expected expect(Statistic statistic, const PlainColumn& values, const Rows& rows) {
  if (statistic == Statistic::count) return {std::uint64_t{rows.size()}};
  if (statistic == Statistic::mean) return real_sum(values, rows, rows.size());
  if (statistic == Statistic::logsumexp) return log_sum_exp(values, rows);
  if (statistic != Statistic::sum) return {extreme(values, rows, statistic == Statistic::min)};
  return std::holds_alternative<double>(values[rows[0]]) ? real_sum(values, rows, 1) : integer_sum(values, rows);
}

std::string text_of(Number number) {
  std::ostringstream text;
  text.precision(17);
  std::visit([&](auto value) { text << value; }, number);
  return text.str();
}

}  // namespace

std::size_t PlainColumn::size() const {
  std::size_t rows = 0;
  visit_type(field.type, [&](auto item) { rows = bytes.size() / sizeof item; });
  return rows;
}

Number PlainColumn::operator[](std::size_t row) const {
  Number number;
  visit_type(field.type, [&](auto item) {
    std::memcpy(&item, &bytes.at(row * sizeof item), sizeof item);
    number = number_of(item);
  });
  return number;
}

void PlainColumn::append(Number number) {
  visit_type(field.type, [&](auto item) {
    const auto stored = std::bit_cast<std::array<char, sizeof item>>(convert<decltype(item)>(number));
    for (const char byte : stored) bytes.push_back(byte);
  });
}

Schema schema_of(const PlainTable& table) {
  std::vector<Field> fields;
  for (const PlainColumn& column : table) fields.push_back(column.field);
  return Schema(fields);
}

PlainTable head_of(PlainTable table, std::size_t rows) {
  for (PlainColumn& column : table) {
    if (rows < column.size()) column.bytes.resize(column.bytes.size() / column.size() * rows);
  }
  return table;
}

PlainColumn random_column(const std::string& name, ColumnType type, std::size_t rows, std::size_t distinct,
                          Spread spread, std::mt19937_64& random) {
  std::vector<Number> pool(distinct);
  visit_type(type, [&](auto item) {
    for (std::size_t i = 0; i < distinct; ++i) pool[i] = number_of(draw<decltype(item)>(spread, i, random));
  });
  PlainColumn column{{name, type, name}};
  for (std::size_t row = 0; row < rows; ++row) column.append(pool[random() % distinct]);
  return column;
}

PlainTable table_of_every_type(std::size_t rows, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  PlainTable table;
  for (int index = 0; index <= static_cast<int>(ColumnType::float64); ++index) {
    const auto type = static_cast<ColumnType>(index);
    table.push_back(random_column(to_string(type), type, rows, 40, Spread::edges, random));
    table.back().field.sort_label = "label " + std::to_string(index);
  }
  return table;
}

std::string group_by_fault(const PlainTable& table, const std::vector<ColumnRef>& keys,
                           const std::vector<Aggregate>& aggregates, const PlainTable& result) {
  const Schema schema = schema_of(table);
  std::map<std::vector<Number>, Rows, KeyLess> groups;
  std::vector<std::vector<Number>> row_keys(table.at(0).size());
  for (const ColumnRef& key : keys) {
    const PlainColumn& column = table[schema.index_of(key)];
    for (std::size_t row = 0; row < row_keys.size(); ++row) {
      row_keys[row].push_back(column[row] == Number(0.0) ? Number(0.0) : column[row]);
    }
  }
  for (std::size_t row = 0; row < row_keys.size(); ++row) groups[row_keys[row]].push_back(row);

  if (result.size() != keys.size() + aggregates.size()) return "the number of columns is wrong";
  for (std::size_t index = 0; index < result.size(); ++index) {
    const PlainColumn& found = result[index];
    if (found.size() != groups.size()) {
      return std::to_string(found.size()) + " groups in place of " + std::to_string(groups.size());
    }
    const Aggregate* const aggregate = index < keys.size() ? nullptr : &aggregates[index - keys.size()];
    const PlainColumn& values =
        table[schema.index_of(aggregate != nullptr ? aggregate->column.value_or(0) : keys[index])];
    std::size_t group = 0;
    for (const auto& [key, rows] : groups) {
      const Expected expected =
          aggregate != nullptr ? expect(aggregate->statistic, values, rows) : Expected{key[index]};
      if (!expected.admits(found[group])) {
        return found.field.name + " of group " + std::to_string(group) + " is " + text_of(found[group]) + ", not " +
               text_of(expected.number);
      }
      ++group;
    }
  }
  return "";
}

}  // namespace coset::test

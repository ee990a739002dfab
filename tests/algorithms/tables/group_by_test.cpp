#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>

#include "backends.hpp"
#include "io/error_of.hpp"

namespace coset::test {
namespace {

using enum Statistic;
constexpr std::array statistics = {count, sum, min, max, mean, logsumexp};
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Runs a call on every back end, with and without inspection, and compares each result with the map's.
void check_call(const PlainTable& table, GroupByCall call, const std::function<void(const PlainTable&)>& more = {}) {
  const PlainTable real_rows = call.hidden_rows ? head_of(table, *call.hidden_rows) : table;
  std::vector<PlainTable> checked;
  for (const Backend& backend : backends()) {
    for (const bool inspect_keys : {true, false}) {
      INFO(backend.name, ", inspect_keys ", inspect_keys);
      call.options.inspect_keys = inspect_keys;
      const PlainTable result = backend.group_by(table, call).table;
      if (std::ranges::count(checked, result) != 0) continue;
      CHECK(group_by_fault(real_rows, call.keys, call.aggregates, result) == "");
      if (more) more(result);
      checked.push_back(result);
    }
  }
}

/// The result of one statistic of `values`, as one group, must satisfy `is_right`.
void check_one_group(const PlainColumn& values, Statistic statistic, const std::function<bool(Number)>& is_right) {
  PlainColumn keys{{"key", ColumnType::int32}};
  while (keys.size() < values.size()) keys.append(0.0);
  check_call({keys, values}, {{0}, {{statistic, 1}}}, [&](const PlainTable& result) { CHECK(is_right(result[1][0])); });
}

auto equals(Number expected) {
  return [expected](Number found) { return found == expected; };
}

TEST_CASE("random tables give the groups of a map") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    const auto pick = [&](std::initializer_list<std::size_t> choices) {
      return choices.begin()[random() % choices.size()];
    };
    const std::size_t rows = seed % 20 == 0 ? 140'000 : pick({1, 2, 8, 31, 129, 1280, 5000, 17'000});
    PlainTable table;
    const auto add_column = [&](std::size_t distinct) {
      table.push_back(random_column(std::to_string(table.size()), static_cast<ColumnType>(random() % 7), rows, distinct,
                                    static_cast<Spread>(random() % 3), random));
      return table.size() - 1;
    };
    GroupByCall call;
    const std::size_t distinct = pick({1, 2, 3, 5, 20, 300, rows});
    for (std::size_t keys = pick({1, 1, 2, 3, 4, 5, 9}); keys > 0; --keys) call.keys.emplace_back(add_column(distinct));
    const std::size_t values = pick({1, 1, 3});
    for (std::size_t i = 0; i < values; ++i) add_column(pick({3, 1000}));
    for (std::size_t aggregates = pick({1, 2, 6}); aggregates > 0; --aggregates) {
      call.aggregates.push_back({statistics[random() % statistics.size()], table.size() - 1 - (random() % values)});
    }
    if (seed % 3 == 0) call.hidden_rows = random() % (rows + 1);
    check_call(table, call);
  }
}

TEST_CASE("every type serves as a key, and takes every statistic") {
  const PlainTable table = table_of_every_type(3000, 1);
  for (std::size_t key = 0; key < table.size(); ++key) {
    GroupByCall call{{key, 0}, {}};
    for (std::size_t i = 0; i < (key == 0 ? 42 : 6); ++i) {
      call.aggregates.push_back({statistics[i % 6], (key + 1 + (i / 6)) % table.size()});
    }
    check_call(table, call);
  }
}

TEST_CASE("results are right on both sides of each hash table's limit") {
  for (const std::size_t groups : {255, 256, 257, 400, 511, 512, 513, 8192, 8193}) {
    CAPTURE(groups);
    std::mt19937_64 random(groups);
    PlainTable table{{{"key", ColumnType::uint64}},
                     random_column("x", ColumnType::float64, 40'000, 999, Spread::wide, random)};
    for (std::size_t row = 0; row < 40'000; ++row) table[0].append(std::uint64_t{row % groups} << 40);
    check_call(table, {{0}, {{sum, 1}}});
    if (groups < 500) check_call(table, {{0}, {{mean, 1}, {count}, {max, 1}}});
  }
}

TEST_CASE("keys that are sorted, or appear only late, are all found") {
  constexpr std::size_t rows = 200'000;
  PlainTable table{{{"sorted", ColumnType::int32}}, {{"late", ColumnType::int64}}, {{"x", ColumnType::uint32}}};
  for (std::size_t row = 0; row < rows; ++row) {
    table[0].append(std::uint64_t{row / 50});
    table[1].append(std::uint64_t{row + 20'000 < rows ? row % 3 : row});
    table[2].append(std::uint64_t{row});
  }
  for (const int key : {0, 1}) check_call(table, {{key}, {{sum, 2}, {count}}});
}

TEST_CASE("the wide keys of a large table give the groups that a plain sort does") {
  const Backend backend = backends().back();
  const std::size_t rows = backend.is_host ? 150'000 : 4'500'000;  // for a GPU, enough to rank keys
  std::mt19937_64 random(5);
  const PlainTable table{random_column("few", ColumnType::float64, rows, 2000, Spread::edges, random),
                         random_column("many", ColumnType::int64, rows, rows / 15, Spread::edges, random),
                         random_column("most", ColumnType::uint64, rows, rows, Spread::wide, random)};
  for (const std::vector<ColumnRef>& keys : {std::vector<ColumnRef>{0}, {1}, {2}, {1, 0}, {2, 0}}) {
    GroupByCall call{keys, {{sum, 2}, {count}}, {}, rows - 9};
    const GroupByOutcome inspected = backend.group_by(table, call);
    call.options.inspect_keys = false;
    CHECK((inspected.table == backend.group_by(table, call).table));
  }
  const GroupByOutcome ranked = backend.group_by(table, {{1}, {{count}}});
  CHECK(ranked.capacity < 2 * ranked.table[0].size());
}

TEST_CASE("the result has the stated names, types and sort labels") {
  using enum ColumnType;
  const std::vector<Aggregate> aggregates = {{count},          {sum, "uint32"},  {min, "uint32"},
                                             {max, "float32"}, {logsumexp, 6},   {mean, "int32"},
                                             {sum, "int32"},   {sum, "float32"}, {sum, 0, "true"}};
  const Schema expected{{"int64", int64, "label 3"},
                        {"bool", boolean, "label 0"},
                        {"count_0", uint64},
                        {"sum_1", uint64},
                        {"min_2", uint32},
                        {"max_3", float32},
                        {"logsumexp_4", float64},
                        {"mean_5", float64},
                        {"sum_6", int64},
                        {"sum_7", float64},
                        {"true", uint64}};
  for (const std::size_t rows : {0, 10}) {
    check_call(table_of_every_type(rows, 2), {{"int64", 0}, aggregates},
               [&](const PlainTable& result) { CHECK(schema_of(result) == expected); });
  }
  check_call(table_of_every_type(10, 2), {{0}, aggregates, {}, 0});
}

TEST_CASE("sums widen before they add, and wrap at 64 bits") {
  constexpr auto least = std::numeric_limits<std::int32_t>::min();
  check_one_group(column_of("x", {least, least}), sum, equals(std::int64_t{-4294967296}));
  check_one_group(column_of("x", {~0U, ~0U}), sum, equals(std::uint64_t{8589934590}));
  check_one_group(column_of("x", {0x1p24F, 1.0F}), sum, equals(16777217.0));
  check_one_group(column_of("x", {true, false, true}), sum, equals(std::uint64_t{2}));
  constexpr auto greatest = std::numeric_limits<std::int64_t>::max();
  check_one_group(column_of<std::int64_t>("x", {greatest, 1}), sum, equals(-greatest - 1));
  check_one_group(column_of("x", {greatest, greatest}), mean, equals(0x1p63));
}

TEST_CASE("logsumexp neither overflows nor loses small terms") {
  check_one_group(column_of("x", {-infinity, -infinity}), logsumexp, equals(-infinity));
  check_one_group(column_of("x", {infinity, 0.0}), logsumexp, equals(infinity));
  check_one_group(column_of("x", {infinity, infinity}), logsumexp, equals(infinity));
  check_one_group(column_of("x", {1000.0, 1000.0}), logsumexp, equals(1000.6931471805599));
  check_one_group(column_of("x", {0.0, -40.0}), logsumexp,
                  [](Number found) { return std::abs((std::get<double>(found) / 4.248354255291589e-18) - 1) < 1e-15; });
}

TEST_CASE("a NaN value spreads, and zeros keep their signs") {
  const auto has_sign = [](bool negative) {
    return [negative](Number found) { return std::signbit(std::get<double>(found)) == negative; };
  };
  for (const Statistic statistic : {sum, min, max, mean, logsumexp}) {
    check_one_group(column_of("x", {infinity, -not_a_number, 1.0}), statistic,
                    [](Number found) { return std::isnan(std::get<double>(found)); });
  }
  check_one_group(column_of("x", {0.0, -0.0, 0.0}), min, has_sign(true));
  check_one_group(column_of("x", {-0.0, 0.0, -0.0}), max, has_sign(false));
  check_one_group(column_of("x", {-0.0, -0.0}), sum, has_sign(true));
}

TEST_CASE("both zeros are one key, and so are a million NaNs") {
  check_call({column_of("key", {-0.0, 0.0})}, {{0}, {{count}}},
             [](const PlainTable& result) { CHECK(result[0] == column_of("key", {0.0})); });
  PlainColumn keys{{"key", ColumnType::float64}};
  for (std::uint64_t row = 0; row < 1'000'000; ++row) keys.append(std::bit_cast<double>(~row ^ (row << 63)));
  for (const Backend& backend : backends()) {
    const GroupByOutcome outcome = backend.group_by({keys}, {{0}, {{count}}});
    CHECK(outcome.table[1] == column_of<std::uint64_t>("count_0", {1'000'000}));
    CHECK(std::isnan(outcome.table[0].real(0)));
  }
}

TEST_CASE("the range of a key may be that of its whole type") {
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  const PlainColumn keys = column_of<std::int64_t>("key", {6, least, 6});
  check_call({keys}, {{0}, {{count}}},
             [](const PlainTable& result) { CHECK(result[0] == column_of<std::int64_t>("key", {least, 6})); });
  // Rows past the count are sorted as the greatest key, and must not join its group.
  const PlainColumn greatest = column_of<std::uint64_t>("key", {~std::uint64_t{0}, 1, ~std::uint64_t{0}, 2, 2});
  check_call({greatest}, {{0}, {{count}, {sum, 0}}, {}, 3});
  check_call({greatest}, {{0, 0}, {{count}, {sum, 0}}, {}, 3});
}

TEST_CASE("results have the same bits on every run, and on any number of host threads") {
  std::mt19937_64 random(3);
  for (const std::size_t groups : {100, 50'000}) {
    const PlainTable table{random_column("key", ColumnType::int32, 300'000, groups, Spread::wide, random),
                           random_column("x", ColumnType::float64, 300'000, 100'000, Spread::wide, random)};
    const GroupByCall call{{0}, {{sum, 1}, {mean, 1}, {logsumexp, 1}}};
    const PlainTable on_one_thread = backends().front().group_by(table, call).table;
    for (const Backend& backend : backends()) {
      const PlainTable first = backend.is_host ? on_one_thread : backend.group_by(table, call).table;
      for (int run = 0; run < 3; ++run) CHECK((backend.group_by(table, call).table == first));
    }
  }
}

TEST_CASE("few groups are hashed, in less memory than a sort takes") {
  constexpr std::size_t rows = 2'000'000;
  std::mt19937_64 random(4);
  const PlainTable table{random_column("key", ColumnType::int64, rows, 100, Spread::wide, random)};
  for (const Backend& backend : backends()) {
    const GroupByOutcome hashed = backend.group_by(table, {{0}, {{sum, 0}}});
    const GroupByOutcome sorted = backend.group_by(table, {{0}, {{sum, 0}}, {.inspect_keys = false}});
    CHECK(hashed.table == sorted.table);
    CHECK(4 * hashed.workspace_bytes < sorted.workspace_bytes);
    CHECK(10 * hashed.capacity < sorted.capacity);
  }
}

TEST_CASE("a bad group-by is refused by name") {
  const auto refusal = [](const GroupByCall& call) {
    const PlainTable table{column_of("a", {1}), column_of("b", {2})};
    return error_of<std::invalid_argument>([&] { backends().front().group_by(table, call); });
  };
  CHECK(refusal({{}, {{count}}}) == "coset::group_by: at least one key column is needed");
  CHECK(refusal({{0}, {}}) == "coset::group_by: at least one aggregate is needed");
  CHECK(refusal({{0}, {{count}, {sum}}}) == "coset::group_by: aggregate 1: sum needs a column");
  CHECK(refusal({{0, 2}, {{count}}}) == "coset::group_by: key 1: there is no column 2 in a table of 2 columns");
  CHECK(refusal({{0}, {{count}, {sum, "c"}}}) ==
        "coset::group_by: aggregate 1: there is no column 'c'; the table has 'a', 'b'");
}

}  // namespace
}  // namespace coset::test

// Tables and their projection.
#include <doctest/doctest.h>
#include <coset/algorithms/project.hpp>

#include <stdexcept>
#include <type_traits>

#include "io/error_of.hpp"
#include "support/spaces.hpp"
#include "transfer.hpp"

namespace coset::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class Action>
std::string refusal(const Action& action) {
  return error_of<std::invalid_argument>(action);
}

TEST_CASE("a schema finds columns by index and by name, and labels them with their names by default") {
  const Schema schema{{"a", ColumnType::int32}, {"b", ColumnType::boolean, "flag"}, {"a", ColumnType::float32}};
  CHECK(schema.index_of("b") == 1);
  CHECK(schema[0].sort_label == "a");
  CHECK(schema["b"].sort_label == "flag");
  CHECK(refusal([&] { return schema["a"]; }) == "coset::Schema: 2 columns are named 'a'; give an index");
  CHECK(refusal([&] { return schema[-1]; }) == "coset::Schema: there is no column -1 in a table of 3 columns");
  CHECK(refusal([] { return Schema{{"a"}, {""}}; }) == "coset::Schema: column 1 has no name");
  CHECK(refusal([] { return Schema{{std::string("a\0b", 3)}}; }).starts_with("coset::Schema: column 0 has a null"));
}

TEST_CASE("a table shares a caller's views") {
  const Space space;
  const auto ids = upload(space, std::vector<std::int32_t>{1, 2, 3});
  const auto prices = upload(space, std::vector<double>{0.5, 1.5, 2.5});
  const Table<Space> table(space, {{"id", ids, "product"}, {"price", prices}});
  CHECK(table.schema() == Schema{{"id", ColumnType::int32, "product"}, {"price", ColumnType::float64}});
  CHECK(table.column<double>("price").data() == prices.data());
  CHECK(ids.use_count() == 2);
  CHECK(table.known_rows() == 3);
  CHECK(download(space, table.device_rows()).at(0) == 3);

  CHECK(refusal([&] { return table.column<float>(1); }) ==
        "coset::Table::column: column 'price' holds float64, not float32");
  CHECK(refusal([&] { return Table<Space>(space, {{"id", ids}, {"x", uninitialized<float>(space, 2)}}); }) ==
        "coset::Table: column 'x' has length 2, but column 'id' has length 3");
  CHECK_THROWS_AS(Table<Space>(space, table.schema(), ~std::size_t{0} / 4 + 2), std::length_error);
  static_assert(
      !std::is_constructible_v<Table<Space>::Column, std::string, Kokkos::View<double*, Kokkos::LayoutStride>>);
}

TEST_CASE("head limits the row count, from the host or from the device") {
  const Space space;
  const Table<Space> table = to_table(space, table_of_every_type(10, 1));
  CHECK(table.head(space, 4).known_rows() == 4);
  CHECK(table.head(space, 40).known_rows() == 10);
  CHECK(hide_rows(space, table, 40).rows() == 10);
  const Table<Space> hidden = hide_rows(space, table, 7).head(space, 9);
  CHECK(!hidden.known_rows());
  CHECK(hidden.rows() == 7);
  CHECK(hidden.known_rows() == 7);
  CHECK(hidden.capacity() == 10);
  CHECK(data_of(hidden, 3) == data_of(table, 3));
}

template <class On>
void check_random_projections(const On& space) {
  std::mt19937_64 random(1);
  for (const std::size_t rows : {0, 1, 77, 1000, 300'001}) {
    const PlainTable plain = table_of_every_type(rows, rows);
    const Table<On> whole = to_table(space, plain);
    for (const bool is_hidden : {false, true}) {
      const std::size_t kept = rows - (random() % ((rows / 8) + 1));
      const Table<On> source = is_hidden ? hide_rows(space, whole, kept) : whole.head(space, kept);
      std::vector<ColumnRef> columns;
      PlainTable expected;
      for (int i = 0; i < 9; ++i) {
        const std::size_t index = random() % plain.size();
        columns.emplace_back(index);
        expected.push_back(plain[index]);
      }
      const Table<On> result = project(space, source, columns);
      CHECK(result.known_rows() == source.known_rows());
      CHECK(result.capacity() == rows);
      CHECK(download(space, result.device_rows()).at(0) == kept);
      CHECK((to_plain(space, result) == head_of(expected, kept)));
    }
  }
}

TEST_CASE("a projection copies any columns, with their fields and both row counts") {
  for_each_space([](const auto& space) { check_random_projections(space); });
}

TEST_CASE("a projection owns its columns, and takes the caller's schema") {
  const Space space;
  const PlainTable plain{column_of("a", {1, 2}), column_of("b", {0.5, 1.5})};
  const Table<Space> table = to_table(space, plain);
  CHECK((to_plain(space, swap_columns(space, table)) == PlainTable{plain[1], plain[0]}));

  const Schema schema{{"x", ColumnType::int32, "node"}, {"y", ColumnType::int32}};
  const Table<Space> twice = project(space, table, {"a", 0}, schema);
  CHECK(twice.schema() == schema);
  CHECK(data_of(twice, 0) != data_of(twice, 1));
  CHECK(data_of(twice, 0) != data_of(table, 0));
  CHECK(project(space, table, {}).rows() == 2);
}

TEST_CASE("project_into writes over a table only if nothing else shares it") {
  const Space space;
  const PlainTable plain{column_of("a", {1, 2}), column_of("b", {3, 4})};
  const PlainTable swapped{plain[1], plain[0]};
  const Table<Space> table = to_table(space, plain);
  Table<Space> result = project(space, table, {0, 1});
  const void* const memory = data_of(result, 0);
  project_into(space, table.head(space, 1), {1, 0}, result);
  CHECK(data_of(result, 0) == memory);
  CHECK((to_plain(space, result) == head_of(swapped, 1)));

  project_into(space, table, {1, 0}, result);
  const Table<Space> copy = result;
  project_into(space, table, {0, 1}, result);
  CHECK((to_plain(space, copy) == swapped));
  const auto view = result.column<std::int32_t>(0);
  project_into(space, table, {1, 0}, result);
  CHECK(download(space, view) == std::vector{1, 2});
  project_into(space, result, {1, 0}, result);
  CHECK((to_plain(space, result) == plain));
  project_into(space, table, {1}, result);
  CHECK((to_plain(space, result) == PlainTable{plain[1]}));
}

TEST_CASE("a bad projection is refused by name") {
  const Space space;
  const Table<Space> table = to_table(space, table_of_every_type(0, 1));
  CHECK(refusal([&] { project(space, table, {0, 7}); }) ==
        "coset::project: entry 1: there is no column 7 in a table of 7 columns");
  CHECK(refusal([&] { project(space, table, {0, 1}, Schema{{"x"}}); }) ==
        "coset::project: the schema has length 1, but the list of columns has length 2");
  CHECK(refusal([&] { project(space, table, {1}, Schema{{"x"}}); }) ==
        "coset::project: entry 0: column 'int32' holds int32, but the schema says float64");
  CHECK(refusal([&] { swap_columns(space, table); }) ==
        "coset::swap_columns: the table must have 2 columns, but has 7");
}

}  // namespace
}  // namespace coset::test

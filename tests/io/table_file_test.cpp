#include <coset/io/hdf5/file.hpp>
#include <coset/io/result_file.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "algorithms/tables/backends.hpp"
#include "error_of.hpp"
#include "scratch_folder.hpp"

namespace coset::test {
namespace {

using detail::hdf5::Handle;

// HDF5 1.10 leaks when it rejects some damaged files, and its exit handler then prints a complaint.
[[maybe_unused]] const herr_t exit_handler_is_off = H5dont_atexit();

/// What data/table_v1.h5 holds.
PlainTable stored_table() {
  PlainTable table{column_of("flag", {true, false}),
                   column_of<std::int32_t>("a/b", {-1, 2}),
                   column_of<std::uint32_t>(".", {4'000'000'000, 3}),
                   column_of<std::int64_t>("caf\u00E9", {-5'000'000'000, 4}),
                   column_of<std::uint64_t>("x", {~std::uint64_t{0}, 5}),
                   column_of("x", {-0.0F, 0.1F}),
                   column_of(" =1+2 ", {std::numeric_limits<double>::infinity(), 0.1})};
  table[1].field.sort_label = "node";
  return table;
}

/// The cause of the error in reading that table after `edit` has changed one object of its file.
std::string error_after(const char* object, const std::function<void(hid_t)>& edit) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder / "t.h5";
  backends().front().write(path, stored_table(), 2);
  {
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "file");
    edit(Handle(H5Oopen(file.id(), object, H5P_DEFAULT), "object").id());
  }
  return error_of([&] { backends().front().read(path); }).substr(path.string().size() + 2);
}

auto set_attribute(const char* name, const void* value) {
  return [=](hid_t object) {
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT), "attribute");
    H5Awrite(attribute.id(), Handle(H5Aget_type(attribute.id()), "type").id(), value);
  };
}

TEST_CASE("a table comes back bit for bit, without the rows past its count") {
  const ScratchFolder folder;
  std::mt19937_64 random(1);
  const PlainTable long_table{random_column("x", ColumnType::int32, 1'100'000, 9999, Spread::wide, random)};
  for (const Backend& backend : backends()) {
    for (const PlainTable& table : {table_of_every_type(0, 1), table_of_every_type(999, 2), long_table}) {
      const std::size_t rows = table[0].size() * 99 / 100;
      backend.write(folder / "t.h5", table, rows);
      CHECK((backend.read(folder / "t.h5") == head_of(table, rows)));
    }
    backend.write(folder / "t.h5", stored_table(), 2);
    CHECK((backend.read(folder / "t.h5") == stored_table()));
  }
  CHECK(folder.entries() == 1);
}

TEST_CASE("a table replaces no file of another kind") {
  const ScratchFolder folder;
  folder.write("notes", "a week of work");
  std::filesystem::copy_file(COSET_TEST_DATA "/result_v1.h5", folder / "result");
  for (const char* name : {"notes", "result"}) {
    const std::string before = folder.read(name);
    CHECK_THROWS_AS(backends().front().write(folder / name, stored_table(), 2), std::runtime_error);
    CHECK(folder.read(name) == before);
  }
}

TEST_CASE("the stored table of version 1 still reads") {
  CHECK((backends().front().read(COSET_TEST_DATA "/table_v1.h5") == stored_table()));
}

TEST_CASE("a file that is no whole table is refused by name") {
  CHECK(error_of([] {
          backends().front().read(COSET_TEST_DATA "/result_v1.h5");
        }).ends_with("holds a 'result', not a 'table'"));
  CHECK(error_of([] { read_result(COSET_TEST_DATA "/table_v1.h5"); }).ends_with("holds a 'table', not a 'result'"));

  const std::int64_t huge = 1'000'000'000'000;
  const std::int64_t negative = -1;
  CHECK(error_after("/", set_attribute("format_version", &huge)).starts_with("has format version 1000000000000"));
  CHECK(error_after("table", set_attribute("columns", &huge)) == "/table/7 is missing");
  CHECK(error_after("table", set_attribute("rows", &negative)) == "attribute 'rows' of /table/ is negative");
  CHECK(error_after("table", set_attribute("rows", &huge)) ==
        "/table/0/values has shape (2), but should have (1000000000000)");
  CHECK(error_after("table/1", set_attribute("type", "int16")) == "/table/1/ has the unknown type 'int16'");
  CHECK(error_after("table/1", set_attribute("type", "int64")) == "/table/1/values is not of type int64");
  CHECK(error_after("table/2", set_attribute("name", "")) == "attribute 'name' of /table/2/ is empty");
  CHECK(error_after("table/0/values", [](hid_t values) {
          H5Dwrite(values, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, "\1\2");
        }) == "/table/0/values holds a value other than 0 and 1");
}

TEST_CASE("a flipped bit never gives another table") {
  const ScratchFolder folder;
  const Backend backend = backends().front();
  backend.write(folder / "t.h5", stored_table(), 2);
  const std::string whole = folder.read("t.h5");
  int refused = 0;
  for (std::size_t byte = 0; byte < whole.size(); byte += 29) {
    std::string damaged = whole;
    damaged[byte] ^= 4;
    folder.write("t.h5", damaged);
    const std::string error = error_of([&] {
      const bool is_unharmed = backend.read(folder / "t.h5") == stored_table();
      CHECK(is_unharmed);
    });
    refused += error.starts_with(folder.path().string()) ? 1 : 0;
  }
  CHECK(refused > 50);
}

}  // namespace
}  // namespace coset::test

#include <coset/io/hdf5/table_parts.hpp>

#include <coset/algorithms/tables/cells.hpp>
#include <coset/core/wording.hpp>
#include <coset/io/hdf5/file.hpp>
#include <coset/io/hdf5/shared_file.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

namespace coset::detail {
namespace {

using hdf5::Dataset;
using hdf5::Error;
using hdf5::Group;

constexpr std::uint64_t part_rows = std::uint64_t{1} << 20U;

hdf5::NumberType stored_type(ColumnType type) {
  static_assert(sizeof(bool) == 1);
  const std::array<hdf5::NumberType, 7> types = {{{H5T_NATIVE_UINT8, H5T_STD_U8LE},
                                                  {H5T_NATIVE_INT32, H5T_STD_I32LE},
                                                  {H5T_NATIVE_UINT32, H5T_STD_U32LE},
                                                  {H5T_NATIVE_INT64, H5T_STD_I64LE},
                                                  {H5T_NATIVE_UINT64, H5T_STD_U64LE},
                                                  {H5T_NATIVE_FLOAT, H5T_IEEE_F32LE},
                                                  {H5T_NATIVE_DOUBLE, H5T_IEEE_F64LE}}};
  return types.at(static_cast<std::size_t>(type));
}

/// Calls `move(part, first_row, rows)` for each part of a column.
template <class Move>
void for_each_part(std::size_t column, ColumnType type, std::uint64_t rows, const Move& move) {
  const std::size_t size = tables::item_bytes(type);
  std::vector<char> buffer(std::min(rows, part_rows) * size);
  for (std::uint64_t first = 0; first < rows; first += part_rows) {
    const std::uint64_t count = std::min(part_rows, rows - first);
    move(ColumnPart{column, first * size, count * size, buffer.data()}, first, count);
  }
}

void write_columns(const Group& table, const Schema& schema, std::uint64_t rows, const MovePart& fill) {
  table.write_number("rows", static_cast<std::int64_t>(rows));
  table.write_number("columns", static_cast<std::int64_t>(schema.size()));
  for (std::size_t index = 0; index < schema.size(); ++index) {
    const Field& field = schema[index];
    const Group column = table.create_group(std::to_string(index));
    column.write_string("name", field.name);
    column.write_string("type", to_string(field.type));
    column.write_string("sort_label", field.sort_label);
    Dataset values = Dataset::create(column, "values", stored_type(field.type), {rows});
    for_each_part(index, field.type, rows, [&](const ColumnPart& part, std::uint64_t first, std::uint64_t count) {
      fill(part);
      values.write(first, count, part.buffer);
    });
    values.close();
  }
}

Field read_field(const Group& column) {
  Field field{column.read_string("name"), {}, column.read_string("sort_label")};
  if (field.name.empty()) throw Error(fmt::format("attribute 'name' of {} is empty", column.path_of("")));
  const std::string type = column.read_string("type");
  for (int index = 0; index <= static_cast<int>(ColumnType::float64); ++index) {
    field.type = static_cast<ColumnType>(index);
    if (to_string(field.type) == type) return field;
  }
  throw Error(fmt::format("{} has the unknown type {}", column.path_of(""), in_quotes(type)));
}

void read_columns(const Group& table, const std::function<void(const Schema&, std::uint64_t)>& start,
                  const MovePart& take) {
  const std::uint64_t rows = table.read_count("rows");
  const std::uint64_t columns = table.read_count("columns");
  const auto column = [&](std::size_t index) { return table.open_group(std::to_string(index)); };
  std::vector<Field> fields;
  const auto values_of = [&](std::size_t index) {
    return Dataset::open(column(index), "values", stored_type(fields[index].type));
  };
  for (std::size_t index = 0; index < columns; ++index) {
    fields.push_back(read_field(column(index)));
    values_of(index).require({rows});
  }
  start(Schema(fields), rows);
  for (std::size_t index = 0; index < columns; ++index) {
    const Dataset values = values_of(index);
    const ColumnType type = fields[index].type;
    for_each_part(index, type, rows, [&](const ColumnPart& part, std::uint64_t first, std::uint64_t count) {
      values.read(first, count, part.buffer);
      const auto is_bool = [](char byte) { return byte == 0 || byte == 1; };
      if (type == ColumnType::boolean && !std::ranges::all_of(std::span(part.buffer, count), is_bool)) {
        throw Error(column(index).path_of("values") + " holds a value other than 0 and 1");
      }
      take(part);
    });
  }
}

}  // namespace

void write_table_parts(const std::filesystem::path& file, const Schema& schema, std::uint64_t rows,
                       const MovePart& fill) {
  const hdf5::LibraryUse library;
  replace_file(file, [&](const std::filesystem::path& draft) {
    Group root = hdf5::start_file(draft, file, "table");
    write_columns(root.create_group("table"), schema, rows, fill);
    root.close();
  });
}

void read_table_parts(const std::filesystem::path& file, const std::function<void(const Schema&, std::uint64_t)>& start,
                      const MovePart& take) {
  hdf5::reading(file, [&] { read_columns(hdf5::open_file_of(file, "table").open_group("table"), start, take); });
}

}  // namespace coset::detail

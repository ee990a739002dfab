// Tables in HDF5 files. docs/formats.md gives the layout. Link Coset::io and Coset::tables.
//
// Call these functions from one thread at a time, unless HDF5 was built thread-safe.
#pragma once

#include <coset/algorithms/table.hpp>
#include <coset/algorithms/tables/storage.hpp>
#include <coset/io/hdf5/table_parts.hpp>
#include <coset/io/input_error.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace coset {
namespace detail {

template <class Memory>
using RawBytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;

template <class Space>
RawBytes<typename Space::memory_space> bytes_of(const Table<Space>& table, const ColumnPart& part) {
  void* const column = tables::Storage<Space>::of(table)->columns[part.column].data;
  return RawBytes<typename Space::memory_space>(static_cast<char*>(column) + part.offset, part.bytes);
}

}  // namespace detail

/// Writes the schema and the rows of `table`, once the work on it is done. Makes no whole copy of a column.
///
/// `file` is replaced in one step, once the new content is on the disk. If writing fails, or `file` holds anything but
/// a table, this throws std::runtime_error, and `file` is as it was.
template <class Space>
void write_table(const Space& space, const std::filesystem::path& file, const Table<Space>& table) {
  table.wait();
  detail::write_table_parts(file, table.schema(), table.rows(), [&](const detail::ColumnPart& part) {
    Kokkos::deep_copy(space, detail::RawBytes<Kokkos::HostSpace>(part.buffer, part.bytes), bytes_of(table, part));
    detail::fence(space, "coset::write_table");
  });
}

/// A table on `space`, whose capacity is its row count.
///
/// Throws InputError if the file is not a table, is of a newer format version, or is damaged or incomplete.
template <class Space>
Table<Space> read_table(const Space& space, const std::filesystem::path& file) {
  std::optional<Table<Space>> table;
  const auto allocate = [&](const Schema& schema, std::uint64_t rows) { table.emplace(space, schema, rows); };
  detail::read_table_parts(file, allocate, [&](const detail::ColumnPart& part) {
    Kokkos::deep_copy(space, bytes_of(*table, part), detail::RawBytes<Kokkos::HostSpace>(part.buffer, part.bytes));
    detail::fence(space, "coset::read_table");
  });
  return *table;
}

}  // namespace coset

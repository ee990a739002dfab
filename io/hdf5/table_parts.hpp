// A table file, read and written through a small buffer in host memory. Needs no Kokkos.
#pragma once

#include <coset/algorithms/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>

namespace coset::detail {

/// The `bytes` bytes from `offset` on of one column.
struct ColumnPart {
  std::size_t column;
  std::size_t offset;
  std::size_t bytes;
  char* buffer;
};

using MovePart = std::function<void(const ColumnPart&)>;

/// `fill` puts each part into its buffer. Throws as coset::write_table does.
void write_table_parts(const std::filesystem::path& file, const Schema& schema, std::uint64_t rows,
                       const MovePart& fill);

/// Checks that the file holds every row, calls `start(schema, rows)`, and gives each part to `take`. Throws as
/// coset::read_table does.
void read_table_parts(const std::filesystem::path& file, const std::function<void(const Schema&, std::uint64_t)>& start,
                      const MovePart& take);

}  // namespace coset::detail

#pragma once

#include <coset/io/hdf5/group.hpp>
#include <coset/io/hdf5/handle.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace coset::detail::hdf5 {

/// The extent of a list or, with `columns`, of a matrix.
struct Shape {
  std::uint64_t rows = 0;
  std::optional<std::uint64_t> columns = {};

  friend bool operator==(const Shape&, const Shape&) = default;
};

/// An array of numbers that is written and read by whole rows. Every function throws Error when it fails.
class Dataset {
 public:
  /// Adds a dataset whose chunks have checksums.
  static Dataset create(const Group& group, const std::string& name, NumberType type, Shape shape,
                        bool compress = false);

  /// Adds a dataset with no chunks, and returns the byte of the file where it begins. Any number of processes can then
  /// fill it with plain writes. It needs a checksum of its own.
  static std::uint64_t lay_out(const Group& group, const std::string& name, NumberType type, Shape shape);

  /// Opens a dataset that is still being filled.
  static Dataset reopen(const Group& group, const std::string& name, NumberType type);

  /// Opens a dataset of this type, and checks that the file holds every part of it: HDF5 would read a gap as zeros.
  static Dataset open(const Group& group, const std::string& name, NumberType type);

  const Shape& shape() const { return shape_; }

  /// Throws unless the dataset has this shape.
  void require(const Shape& shape) const;

  /// `values` are of the dataset's type, row after row.
  void write(std::uint64_t first_row, std::uint64_t rows, const void* values) const;
  void read(std::uint64_t first_row, std::uint64_t rows, void* values) const;

  /// Writes what is pending. The destructor does too, but cannot report a failure.
  void close() { handle_.close("cannot write " + path_); }

 private:
  struct Selection {
    Handle memory;
    Handle file;
  };

  Dataset(Handle handle, std::string path, NumberType type, Shape shape);

  static Dataset create_with(const Handle& layout, const Group& group, const std::string& name, NumberType type,
                             Shape shape);

  Selection select(std::uint64_t first_row, std::uint64_t rows) const;
  void check_stored() const;

  Handle handle_;
  std::string path_;
  NumberType type_;
  Shape shape_;
};

template <class Number>
void write_list(const Group& group, const std::string& name, const std::vector<Number>& values) {
  Dataset dataset = Dataset::create(group, name, number_type<Number>(), {values.size()});
  dataset.write(0, values.size(), values.data());
  dataset.close();
}

template <class Number>
std::uint64_t length_of(const Group& group, const std::string& name) {
  return Dataset::open(group, name, number_type<Number>()).shape().rows;
}

/// Reads a list that must have `length` entries.
template <class Number>
std::vector<Number> read_list(const Group& group, const std::string& name, std::uint64_t length) {
  const Dataset dataset = Dataset::open(group, name, number_type<Number>());
  dataset.require({length});
  std::vector<Number> values(length);
  dataset.read(0, length, values.data());
  return values;
}

/// Writes a matrix. Each row must have `columns` entries.
template <class Number>
void write_rows(const Group& group, const std::string& name, const std::vector<std::vector<Number>>& rows,
                std::uint64_t columns) {
  std::vector<Number> values;
  for (const std::vector<Number>& row : rows) values.insert(values.end(), row.begin(), row.end());
  Dataset dataset = Dataset::create(group, name, number_type<Number>(), {rows.size(), columns});
  dataset.write(0, rows.size(), values.data());
  dataset.close();
}

/// Reads a matrix that must have this shape.
template <class Number>
std::vector<std::vector<Number>> read_rows(const Group& group, const std::string& name, std::uint64_t rows,
                                           std::uint64_t columns) {
  const Dataset dataset = Dataset::open(group, name, number_type<Number>());
  dataset.require({rows, columns});
  std::vector<std::vector<Number>> matrix(rows, std::vector<Number>(columns));
  for (std::uint64_t row = 0; row < rows; ++row) dataset.read(row, 1, matrix[row].data());
  return matrix;
}

}  // namespace coset::detail::hdf5

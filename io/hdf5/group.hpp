#pragma once

#include <coset/io/hdf5/handle.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace coset::detail::hdf5 {

/// A group and its attributes. An open file is its root group. Every function throws Error when it fails.
class Group {
 public:
  /// Makes a file in the format of HDF5 1.10, the first in which the index of chunks has checksums too.
  static Group create_file(const std::filesystem::path& file);
  static Group open_file(const std::filesystem::path& file);
  /// For writing more to a file that is not finished.
  static Group reopen_file(const std::filesystem::path& file);

  Group create_group(const std::string& name) const;
  Group open_group(const std::string& name) const;

  hid_t id() const { return handle_.id(); }

  /// The full name of a member, for messages.
  std::string path_of(const std::string& name) const { return path_ + name; }

  /// Throws unless the group has a member of this name.
  void require(const std::string& name) const;

  bool has_member(const std::string& name) const;
  bool has_attribute(const std::string& name) const;

  template <class Number>
  void write_number(const std::string& name, Number value) const {
    write_attribute(name, number_type<Number>(), &value);
  }

  template <class Number>
  Number read_number(const std::string& name) const {
    Number value{};
    read_attribute(name, number_type<Number>(), &value);
    return value;
  }

  /// An int64 that must not be negative.
  std::uint64_t read_count(const std::string& name) const;

  /// Strings have a fixed length, since HDF5 keeps no checksum of the others.
  void write_string(const std::string& name, std::string_view value) const;
  std::string read_string(const std::string& name) const;

  /// Writes what is pending. For a file, everything in it must be closed first.
  void close() { handle_.close("cannot finish the file"); }

 private:
  Group(Handle handle, std::string path) : handle_(std::move(handle)), path_(std::move(path)) {}

  std::string describe_attribute(const std::string& name) const;
  Handle open_attribute(const std::string& name) const;
  void write_attribute(const std::string& name, NumberType type, const void* value) const;
  void read_attribute(const std::string& name, NumberType type, void* value) const;

  Handle handle_;
  std::string path_;  // ends in '/'
};

}  // namespace coset::detail::hdf5

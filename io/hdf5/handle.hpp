// HDF5's identifiers and errors, in C++ terms.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace coset::detail::hdf5 {

/// A fault in a file. The message names the object, and leaves naming the file to the caller.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an Error that gives `failure` and the reason that the library recorded last.
[[noreturn]] void fail(const std::string& failure);

/// Passes on the result of a library call, unless it is negative.
template <class Status>
Status check(Status status, const std::string& failure) {
  if (status < 0) fail(failure);
  return status;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  /// Takes the result of a library call. Throws as `check` does.
  Handle(hid_t id, const std::string& failure) : id_(check(id, failure)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  hid_t id() const { return id_; }

  /// Closes it now. Unlike the destructor, this throws if data that was pending cannot be written.
  void close(const std::string& failure);

 private:
  hid_t id_;
};

/// Make one before any other use of the library. While it lives, the library does not print its errors.
class LibraryUse {
 public:
  LibraryUse();
  LibraryUse(const LibraryUse&) = delete;
  LibraryUse& operator=(const LibraryUse&) = delete;
  ~LibraryUse();

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// How a number lies in memory and in a file.
struct NumberType {
  hid_t memory;
  hid_t file;
};

template <class Number>
NumberType number_type() {
  if constexpr (std::is_same_v<Number, double>) {
    return {H5T_NATIVE_DOUBLE, H5T_IEEE_F64LE};
  } else if constexpr (std::is_same_v<Number, std::uint8_t>) {
    return {H5T_NATIVE_UINT8, H5T_STD_U8LE};
  } else if constexpr (std::is_same_v<Number, std::uint64_t>) {  // for words of bits
    return {H5T_NATIVE_UINT64, H5T_STD_U64LE};
  } else {
    // Signed, since NumPy turns a mix of signed and unsigned 64-bit integers into floats.
    static_assert(std::is_same_v<Number, std::int64_t>);
    return {H5T_NATIVE_INT64, H5T_STD_I64LE};
  }
}

/// Throws an Error, naming `object`, unless every value of the `stored` type is a value of `wanted`.
void check_type(const Handle& stored, NumberType wanted, const std::string& object);

}  // namespace coset::detail::hdf5

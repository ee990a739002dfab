#include <coset/io/hdf5/handle.hpp>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <string_view>

namespace coset::detail::hdf5 {
namespace {

std::atomic<bool> a_close_failed = false;

int release(hid_t id) {
  const int status = H5Idec_ref(id);
  if (status < 0) a_close_failed = true;
  return status;
}

/// HDF5 keeps the identifier of a file that it failed to close, as on a full disk, and its exit handler crashes on it.
/// Unless the program has started HDF5 itself, this swaps that handler for one that stands down in that case.
bool replace_exit_handler() {
  const auto close_library = [] {
    if (!a_close_failed) H5close();
  };
  return H5dont_atexit() >= 0 && std::atexit(close_library) == 0;
}

/// The innermost entry of the library's error stack. Of a failed system call, only the system's own words.
std::string last_reason() {
  const char* innermost = nullptr;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* entry, void* kept) -> herr_t {
    if (depth == 0) *static_cast<const char**>(kept) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, static_cast<void*>(&innermost));
  std::string_view reason = innermost == nullptr ? "" : innermost;

  constexpr std::string_view system_message = "error message = '";
  if (const std::size_t start = reason.rfind(system_message); start != std::string_view::npos) {
    reason.remove_prefix(start + system_message.size());
    reason = reason.substr(0, reason.find('\''));
  }
  return std::string(reason);
}

}  // namespace

void fail(const std::string& failure) {
  const std::string reason = last_reason();
  throw Error(reason.empty() ? failure : failure + " (" + reason + ")");
}

Handle::~Handle() {
  if (id_ >= 0) release(id_);
}

void Handle::close(const std::string& failure) { check(release(std::exchange(id_, H5I_INVALID_HID)), failure); }

LibraryUse::LibraryUse() {
  [[maybe_unused]] static const bool is_replaced = replace_exit_handler();
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

LibraryUse::~LibraryUse() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

void check_type(const Handle& stored, NumberType wanted, const std::string& object) {
  const H5T_class_t kind = H5Tget_class(wanted.file);
  const std::size_t bytes = H5Tget_size(wanted.file);
  if (H5Tget_class(stored.id()) == kind && H5Tget_size(stored.id()) == bytes &&
      (kind != H5T_INTEGER || H5Tget_sign(stored.id()) == H5Tget_sign(wanted.file))) {
    return;
  }
  const std::string integer = H5Tget_sign(wanted.file) == H5T_SGN_NONE ? "uint" : "int";
  throw Error(object + " is not of type " + (kind == H5T_FLOAT ? "float" : integer) + std::to_string(8 * bytes));
}

}  // namespace coset::detail::hdf5

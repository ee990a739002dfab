#pragma once

#include <cstddef>

namespace coset::detail {

/// Cuts a block of memory into arrays. With no block it only adds up their sizes, so that one function both measures
/// and lays out an algorithm's temporaries.
class Arena {
 public:
  /// Every array starts at a multiple of this many bytes from the start of the block.
  static constexpr std::size_t alignment = 256;

  explicit Arena(std::byte* block = nullptr) : block_(block) {}

  /// The next `count` items, uninitialized. Null if there is no block.
  template <class T>
  T* take(std::size_t count) {
    std::byte* const start = block_ != nullptr ? block_ + bytes_ : nullptr;
    bytes_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    return reinterpret_cast<T*>(start);
  }

  /// The bytes taken so far.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::byte* block_;
  std::size_t bytes_ = 0;
};

/// The bytes that `Layout(arena, arguments...)` takes from its arena.
template <class Layout, class... Arguments>
std::size_t layout_bytes(const Arguments&... arguments) {
  Arena arena;
  [[maybe_unused]] const Layout layout(arena, arguments...);
  return arena.bytes();
}

}  // namespace coset::detail

// A plan grows with its circuit, so it counts against the memory budget. Its lists report what they allocate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace coset::detail {

/// Counts the bytes that the MeteredVectors of this thread take for as long as it lives.
class Meter {
 public:
  /// It is called with the bytes held, whenever a further mebibyte has been asked for. It may throw to refuse them.
  using Check = std::function<void(std::uint64_t bytes)>;

  /// One that `counts_inputs` also counts the texts, gates and terms that are read, and never their release.
  explicit Meter(Check check, bool counts_inputs = false)
      : check_(std::move(check)), counts_inputs_(counts_inputs), outer_(std::exchange(current, this)) {}
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() { current = outer_; }

  std::uint64_t bytes() const { return held_ < 0 ? 0 : static_cast<std::uint64_t>(held_); }

  static void add(std::size_t bytes) {
    if (current == nullptr) return;
    current->held_ += static_cast<std::int64_t>(bytes);
    current->unchecked_ += bytes;
    if (current->unchecked_ < 1 << 20) return;
    current->unchecked_ = 0;
    current->check_(current->bytes());
  }

  static void add_input(std::size_t bytes) {
    if (current != nullptr && current->counts_inputs_) add(bytes);
  }

  static void remove(std::size_t bytes) {
    if (current != nullptr) current->held_ -= static_cast<std::int64_t>(bytes);
  }

 private:
  static inline thread_local Meter* current = nullptr;

  Check check_;
  bool counts_inputs_;
  Meter* outer_;
  std::int64_t held_ = 0;
  std::size_t unchecked_ = 0;
};

template <class Item>
struct MeteredAllocator {
  using value_type = Item;
  /// The heap keeps about this much beside each block.
  static constexpr std::size_t header_bytes = 16;

  MeteredAllocator() = default;
  template <class Other>
  explicit MeteredAllocator(MeteredAllocator<Other> /*other*/) {}

  Item* allocate(std::size_t count) {
    Meter::add(count * sizeof(Item) + header_bytes);
    return std::allocator<Item>().allocate(count);
  }
  void deallocate(Item* items, std::size_t count) {
    Meter::remove(count * sizeof(Item) + header_bytes);
    std::allocator<Item>().deallocate(items, count);
  }
  friend bool operator==(MeteredAllocator, MeteredAllocator) = default;
};

template <class Item>
using MeteredVector = std::vector<Item, MeteredAllocator<Item>>;

}  // namespace coset::detail

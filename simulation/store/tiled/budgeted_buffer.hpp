#pragma once

#include <coset/core/workspace.hpp>
#include <coset/simulation/store/memory_budget.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>

namespace coset::detail {

/// A Workspace whose bytes count against a budget. It comes from the budget's cache, if there is one, and returns
/// there.
template <class Space>
class BudgetedBuffer {
 public:
  /// Tables and scratch up to this size do not grow with the sum. They count as part of the program, so that no budget
  /// is too small for a pass.
  static constexpr std::size_t fixed_bytes = 128 << 10;

  BudgetedBuffer() = default;
  BudgetedBuffer(BudgetedBuffer&&) noexcept = default;
  BudgetedBuffer& operator=(BudgetedBuffer other) noexcept {
    std::swap(claim_, other.claim_);
    std::swap(workspace_, other.workspace_);
    std::swap(cache_, other.cache_);
    std::swap(instance_, other.instance_);
    return *this;
  }
  ~BudgetedBuffer() {
    const std::shared_ptr<BlockCache> cache = cache_.lock();
    if (!cache || workspace_.bytes() == 0) return;
    const BlockCache::Kind kind{workspace_.bytes(), instance_};
    cache->keep(kind, std::make_shared<Workspace<Space>>(std::move(workspace_)));
  }

  /// Grows to at least `bytes`, and loses its contents if it does. Throws BudgetReached, also if the device has less
  /// memory than the budget allows. The first `uncounted` bytes are free.
  void reserve(const Space& space, MemoryBudget& budget, std::size_t bytes, std::size_t uncounted = 0) {
    if (bytes <= workspace_.bytes()) return;
    release(space);
    claim_ = budget.claim(bytes - std::min(bytes, uncounted));
    cache_ = budget.cache();
    instance_ = Kokkos::Tools::Experimental::device_id(space);
    if (const std::shared_ptr<BlockCache> cache = cache_.lock()) {
      const auto kept = std::static_pointer_cast<Workspace<Space>>(cache->take({bytes, instance_}));
      if (kept) workspace_ = std::move(*kept);
      cache->trim(budget.left());
      if (allocates(space, bytes)) return;
      cache->trim(0);
    }
    if (!allocates(space, bytes)) throw BudgetReached();
  }

  void release(const Space& space) {
    if (workspace_.bytes() > 0) fence(space, "coset::release");
    *this = {};
  }

  std::byte* data() const { return workspace_.data(); }
  Workspace<Space>& workspace() { return workspace_; }

 private:
  bool allocates(const Space& space, std::size_t bytes) {
    try {
      workspace_.reserve(space, bytes);
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  MemoryBudget::Claim claim_;
  Workspace<Space> workspace_;
  std::weak_ptr<BlockCache> cache_;
  std::uint32_t instance_ = 0;
};

/// Memory of `Space` that grows by a quarter more than it must, so that it seldom does.
template <class Space>
class GrowingBuffer {
 public:
  GrowingBuffer(const Space& space, MemoryBudget& budget) : space_(space), budget_(budget) {}

  /// Returns room for so many items. The contents are lost if the buffer grows.
  template <class Item>
  Item* hold(std::uint64_t count) {
    const std::uint64_t bytes = count * sizeof(Item);
    if (bytes > workspace().bytes()) buffer_.reserve(space_, budget_, bytes + bytes / 4);
    return reinterpret_cast<Item*>(buffer_.data());
  }

  Workspace<Space>& workspace() { return buffer_.workspace(); }

 private:
  Space space_;
  MemoryBudget& budget_;
  BudgetedBuffer<Space> buffer_;
};

/// Returns the first size of at least `needed` in a series that starts at `first` and grows by 1 / `parts` each time.
/// Freeing device memory stalls the device, so buffers grow in such steps.
inline std::uint64_t growth_step(std::uint64_t needed, std::uint64_t first, std::uint64_t parts) {
  std::uint64_t size = first;
  while (size < needed) size += (size + parts - 1) / parts;
  return size;
}

}  // namespace coset::detail

// Counts the memory that a run holds, and keeps freed blocks for the next run.
#pragma once

#include <coset/simulation/propagate_workspace.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

namespace coset::detail {

/// Blocks of memory that wait to be used again. Only a block of the very size will do, so buffers grow through fixed
/// sizes. Safe to use from many threads.
class BlockCache {
 public:
  struct Kind {
    std::uint64_t bytes;
    std::uint32_t instance;  ///< of the execution space, as Kokkos's tools number them

    friend auto operator<=>(const Kind&, const Kind&) = default;
  };

  /// Returns the cache of a workspace, or an empty pointer if `workspace` is null.
  static std::weak_ptr<BlockCache> of(const PropagateWorkspace* workspace) {
    return workspace == nullptr ? nullptr : workspace->cache_;
  }

  /// Removes a block of this kind and returns it, or null if there is none.
  std::shared_ptr<void> take(Kind kind) {
    const std::scoped_lock lock(mutex_);
    auto node = blocks_.extract(kind);
    if (node.empty()) return nullptr;
    bytes_ -= kind.bytes;
    return std::move(node.mapped());
  }

  void keep(Kind kind, std::shared_ptr<void> block) {
    const std::scoped_lock lock(mutex_);
    blocks_.emplace(kind, std::move(block));
    bytes_ += kind.bytes;
  }

  /// Frees blocks, the largest first, until no more than `most_bytes` are left.
  void trim(std::uint64_t most_bytes) {
    const std::scoped_lock lock(mutex_);
    while (bytes_ > most_bytes) bytes_ -= blocks_.extract(std::prev(blocks_.end())).key().bytes;
  }

  std::uint64_t bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }

 private:
  mutable std::mutex mutex_;
  std::multimap<Kind, std::shared_ptr<void>> blocks_;
  std::uint64_t bytes_ = 0;
};

/// The engine throws this when it needs more memory than its budget leaves.
struct BudgetReached : std::bad_alloc {};

/// Counts the bytes that a run holds against a limit. Safe to use from many threads.
class MemoryBudget {
 public:
  /// Bytes that count against the budget for as long as this object lives.
  class Claim {
   public:
    Claim() = default;
    Claim(Claim&& other) noexcept : budget_(std::exchange(other.budget_, nullptr)), bytes_(other.bytes_) {}
    Claim& operator=(Claim other) noexcept {
      std::swap(budget_, other.budget_);
      std::swap(bytes_, other.bytes_);
      return *this;
    }
    ~Claim() {
      for (MemoryBudget* budget = budget_; budget != nullptr; budget = budget->whole_.get()) {
        const std::lock_guard lock(budget->mutex_);
        budget->held_ -= bytes_;
      }
    }

   private:
    friend MemoryBudget;
    Claim(MemoryBudget* budget, std::uint64_t bytes) : budget_(budget), bytes_(bytes) {}

    MemoryBudget* budget_ = nullptr;
    std::uint64_t bytes_ = 0;
  };

  /// What waits in `cache` must fit into the part of the budget that is left. If this budget is a share of a `whole`,
  /// its claims count against both.
  explicit MemoryBudget(std::uint64_t limit, std::weak_ptr<BlockCache> cache = {},
                        std::shared_ptr<MemoryBudget> whole = {})
      : limit_(limit), cache_(std::move(cache)), whole_(std::move(whole)) {}

  /// Throws BudgetReached if fewer than `bytes` are left, and no room can be made.
  [[nodiscard]] Claim claim(std::uint64_t bytes) {
    const MemoryBudget* top = this;
    while (top->whole_) top = top->whole_.get();
    while (!take(bytes)) {
      if (top->make_room_ && top->make_room_()) continue;
      if (take(bytes)) break;  // another thread may have made room
      throw BudgetReached();
    }
    return {this, bytes};
  }

  /// Sets a call that gives up some claim that the run can do without, and returns whether there was one. It serves all
  /// shares of this budget, and any thread may make it. Requires that no other thread is using the budget.
  void on_shortage(std::function<bool()> make_room) { make_room_ = std::move(make_room); }

  std::uint64_t limit() const { return limit_; }
  const std::weak_ptr<BlockCache>& cache() const { return cache_; }

  std::uint64_t left() const {
    const std::lock_guard lock(mutex_);
    return whole_ ? std::min(limit_ - held_, whole_->left()) : limit_ - held_;
  }

  std::uint64_t held() const {
    const std::lock_guard lock(mutex_);
    return held_;
  }

  std::uint64_t peak() const {
    const std::lock_guard lock(mutex_);
    return peak_;
  }

  void reset_peak() {
    const std::lock_guard lock(mutex_);
    peak_ = held_;
  }

 private:
  bool take(std::uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes > limit_ - held_ || (whole_ && !whole_->take(bytes))) return false;
    held_ += bytes;
    peak_ = std::max(peak_, held_);
    return true;
  }

  mutable std::mutex mutex_;
  std::uint64_t limit_;
  std::weak_ptr<BlockCache> cache_;
  std::shared_ptr<MemoryBudget> whole_;
  std::function<bool()> make_room_;
  std::uint64_t held_ = 0;
  std::uint64_t peak_ = 0;
};

}  // namespace coset::detail

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

namespace coset::detail {

class BlockCache;

/// Thrown inside the engine when it needs more memory than its budget leaves.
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
      if (budget_ == nullptr) return;
      const std::lock_guard lock(budget_->mutex_);
      budget_->held_ -= bytes_;
    }

   private:
    friend MemoryBudget;
    Claim(MemoryBudget* budget, std::uint64_t bytes) : budget_(budget), bytes_(bytes) {}

    MemoryBudget* budget_ = nullptr;
    std::uint64_t bytes_ = 0;
  };

  /// What waits in `cache` must fit into the part of the budget that is left.
  explicit MemoryBudget(std::uint64_t limit, std::weak_ptr<BlockCache> cache = {})
      : limit_(limit), cache_(std::move(cache)) {}

  /// Throws BudgetReached if fewer than `bytes` are left.
  [[nodiscard]] Claim claim(std::uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes > limit_ - held_) throw BudgetReached();
    held_ += bytes;
    peak_ = std::max(peak_, held_);
    return {this, bytes};
  }

  std::uint64_t limit() const { return limit_; }
  const std::weak_ptr<BlockCache>& cache() const { return cache_; }

  std::uint64_t left() const {
    const std::lock_guard lock(mutex_);
    return limit_ - held_;
  }

  std::uint64_t peak() const {
    const std::lock_guard lock(mutex_);
    return peak_;
  }

 private:
  mutable std::mutex mutex_;
  std::uint64_t limit_;
  std::weak_ptr<BlockCache> cache_;
  std::uint64_t held_ = 0;
  std::uint64_t peak_ = 0;
};

}  // namespace coset::detail

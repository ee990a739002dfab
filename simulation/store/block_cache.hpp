#pragma once

#include <coset/simulation/propagate_workspace.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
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

  /// Empty for a null pointer.
  static std::weak_ptr<BlockCache> of(const PropagateWorkspace* workspace) {
    return workspace == nullptr ? nullptr : workspace->cache_;
  }

  /// Null if there is none.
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

}  // namespace coset::detail

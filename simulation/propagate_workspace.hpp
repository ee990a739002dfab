#pragma once

#include <cstdint>
#include <memory>

namespace coset {

namespace detail {
class BlockCache;
}

/// Keeps the device memory of one run for the next, since a GPU takes milliseconds to allocate and free. Runs take it
/// as PropagateOptions::workspace, one at a time. It stays within their memory budget, and host runs do not use it.
///
/// A result gives its memory back when it ends, and may outlive the workspace. Both must end before Kokkos does.
class PropagateWorkspace {
 public:
  PropagateWorkspace();
  PropagateWorkspace(const PropagateWorkspace&) = delete;
  PropagateWorkspace& operator=(const PropagateWorkspace&) = delete;
  ~PropagateWorkspace() = default;

  /// The memory that waits for a run.
  [[nodiscard]] std::uint64_t bytes() const;

  /// Frees that memory.
  void release();

 private:
  friend detail::BlockCache;
  std::shared_ptr<detail::BlockCache> cache_;
};

}  // namespace coset

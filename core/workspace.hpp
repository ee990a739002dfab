#pragma once

#include <coset/core/kokkos_compat.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace coset {

/// Temporary memory for the algorithms that run on the execution space `Space`. It only grows, so a loop that keeps one
/// soon stops allocating.
///
/// Work that uses a workspace must be ordered: give each execution space instance its own, or fence in between.
template <class Space>
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace(Workspace&& other) noexcept { *this = std::move(other); }
  Workspace& operator=(Workspace&& other) noexcept {
    const Block block = other.block_;
    other.release();
    block_ = block;
    return *this;
  }
  ~Workspace() = default;

  [[nodiscard]] std::size_t bytes() const { return block_.size(); }

  /// The memory, which the next algorithm to be given this workspace overwrites.
  [[nodiscard]] std::byte* data() const { return reinterpret_cast<std::byte*>(block_.data()); }

  /// Makes `bytes()` at least `bytes`. To grow it waits for `space`, frees the old block with its contents, and only
  /// then allocates. If that throws, the workspace is left empty.
  void reserve(const Space& space, std::size_t bytes) {
    if (bytes <= block_.size()) return;
    if (block_.size() != 0) detail::fence(space, "coset::Workspace::reserve");
    release();
    block_ = Block(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, std::string("coset::Workspace")), bytes);
  }

  /// Frees the memory.
  void release() { block_ = Block(); }

 private:
  using Block = Kokkos::View<char*, Kokkos::Device<Space, typename Space::memory_space>>;
  Block block_;
};

}  // namespace coset

#pragma once

#include <coset/core/workspace.hpp>
#include <coset/simulation/engine/memory_budget.hpp>

#include <cstddef>
#include <stdexcept>

namespace coset::detail {

/// A Workspace whose bytes count against a budget.
template <class Space>
class BudgetedBuffer {
 public:
  /// Grows to at least `bytes`, and loses its contents if it does. Throws BudgetReached, also if the device has less
  /// memory than the budget allows.
  void reserve(const Space& space, MemoryBudget& budget, std::size_t bytes) {
    if (bytes <= workspace_.bytes()) return;
    release(space);
    claim_ = budget.claim(bytes);
    try {
      workspace_.reserve(space, bytes);
    } catch (const std::runtime_error&) {
      throw BudgetReached();
    }
  }

  void release(const Space& space) {
    if (workspace_.bytes() > 0) fence(space, "coset::release");
    workspace_.release();
    claim_ = {};
  }

  std::byte* data() const { return workspace_.data(); }
  Workspace<Space>& workspace() { return workspace_; }

 private:
  MemoryBudget::Claim claim_;
  Workspace<Space> workspace_;
};

template <class ToMemory, class FromMemory, class Space>
void copy_and_wait(const Space& space, const void* from, std::size_t bytes, void* to) {
  Kokkos::deep_copy(
      space, Kokkos::View<char*, ToMemory, Kokkos::MemoryUnmanaged>(static_cast<char*>(to), bytes),
      Kokkos::View<const char*, FromMemory, Kokkos::MemoryUnmanaged>(static_cast<const char*>(from), bytes));
  fence(space, "coset::copy");
}

template <class Space, class T>
void copy_to_space(const Space& space, const T* from, std::size_t count, T* to) {
  copy_and_wait<typename Space::memory_space, Kokkos::HostSpace>(space, from, count * sizeof(T), to);
}

template <class Space, class T>
void copy_to_host(const Space& space, const T* from, std::size_t count, T* to) {
  copy_and_wait<Kokkos::HostSpace, typename Space::memory_space>(space, from, count * sizeof(T), to);
}

}  // namespace coset::detail

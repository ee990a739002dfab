#pragma once

#include <coset/simulation/terms/row_queries.hpp>

#include <cstddef>
#include <functional>
#include <memory>

namespace coset::detail {

/// Bytes that a labelled Kokkos view owns. Kokkos waits for all running kernels before it frees a view, so the last
/// pointer must not go away inside one.
using HostBytes = std::shared_ptr<std::byte>;

/// All that the host back end takes from Kokkos: its views, its parallel pattern and its selection. They come as
/// functions, because nvcc gets every file that includes Kokkos and cannot compile the vector loops.
struct HostExecution {
  /// Returns uninitialized bytes that start at a multiple of `alignment`. Any thread may call it. Throws
  /// std::bad_alloc.
  using Allocate = HostBytes (*)(const char* label, std::size_t bytes, std::size_t alignment);

  int threads = 1;
  Allocate allocate = nullptr;
  /// Calls `work(worker)` for each worker under `workers`, in parallel, and waits. `work` does not throw.
  std::function<void(const char* label, int workers, const std::function<void(int)>& work)> run;
  /// This is select_priority on the same space.
  std::function<Priority(Priority* priorities, std::uint64_t count, std::uint64_t above)> select;
};

}  // namespace coset::detail

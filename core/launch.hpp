// Short forms of the kernel launches that recur. All run on the given instance and count in 64 bits.
#pragma once

#include <coset/core/kokkos_compat.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// Host work on fewer items than this stays on the calling thread. Starting a parallel region costs more, and far more
/// while other processes hold the cores.
inline constexpr std::size_t host_parallel_threshold = std::size_t{1} << 15;

/// Calls `body(i)` for each i below `count`, in parallel.
template <class Space, class Body>
void for_each_index(const Space& space, const char* label, std::size_t count, const Body& body) {
  if constexpr (is_host_space<Space>) {
    if (count < host_parallel_threshold) {
      fence(space, label);
      for (std::size_t i = 0; i < count; ++i) body(i);
      return;
    }
  }
  if (count == 0) return;
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, Policy(space, 0, static_cast<std::int64_t>(count)), body);
}

/// A body for `for_each_index` that sets items to one value.
template <class T>
struct Fill {
  T* items;
  T value;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { items[i] = value; }
};

/// Copies `count` items between two memory spaces, once the work queued on `space` is done, and waits for that. Waits
/// for no other instance.
template <class ToMemory, class FromMemory, class Space, class T>
void copy_between(const Space& space, const char* label, const T* from, std::size_t count, T* to) {
  if (count != 0) {
    Kokkos::deep_copy(space, Kokkos::View<char*, ToMemory>(reinterpret_cast<char*>(to), count * sizeof(T)),
                      Kokkos::View<const char*, FromMemory>(reinterpret_cast<const char*>(from), count * sizeof(T)));
  }
  fence(space, label);
}

/// `copy_between`, from the host to the memory of `space`.
template <class Space, class T>
void copy_to_space(const Space& space, const char* label, const T* from, std::size_t count, T* to) {
  copy_between<typename Space::memory_space, Kokkos::HostSpace>(space, label, from, count, to);
}

/// `copy_between`, from the memory of `space` to the host.
template <class Space, class T>
void copy_to_host(const Space& space, const char* label, const T* from, std::size_t count, T* to) {
  copy_between<Kokkos::HostSpace, typename Space::memory_space>(space, label, from, count, to);
}

/// `copy_to_host` for one item.
template <class Space, class T>
T read_back(const Space& space, const char* label, const T* item) {
  T copy;
  copy_to_host(space, label, item, 1, &copy);
  return copy;
}

/// A reference to a task of any type, so that Kokkos's loop is compiled once for all tasks, and each task only once.
class HostTask {
 public:
  template <class Task>
  HostTask(const Task& task)  // NOLINT(google-explicit-constructor): callers pass a lambda.
      : task_(&task), call_([](const void* erased, int index) { (*static_cast<const Task*>(erased))(index); }) {}

  void operator()(int index) const { call_(task_, index); }

 private:
  const void* task_;
  void (*call_)(const void*, int);
};

/// Calls `task(i)` for each i below `count` on the threads of a host space, handing them out one at a time, and waits
/// for them. A single task runs on the calling thread.
template <class Space>
void run_host_tasks(const Space& space, const char* label, int count, HostTask task) {
  static_assert(is_host_space<Space>);
  if (count == 1) {
    fence(space, label);
    task(0);
    return;
  }
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(label, Policy(space, 0, count, Kokkos::ChunkSize(1)), task);
  fence(space, label);
}

}  // namespace coset::detail

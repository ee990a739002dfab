// The memory behind a Table, and how long it lives.
#pragma once

#include <coset/algorithms/table.hpp>
#include <coset/algorithms/tables/cells.hpp>
#include <coset/core/kokkos_compat.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/runtime.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace coset::detail::tables {

/// Asks the system to back a large block of host memory with huge pages. Filling a new column otherwise spends more
/// time in page faults than in copying.
void prefer_huge_pages(void* block, std::size_t bytes);

/// Marks the end of the work that is queued on an instance so far, as a CUDA event does. Kokkos has no events, so the
/// portable form waits for that work at once.
template <class Space>
class Marker {
 public:
  explicit Marker(const Space& space) { fence(space, "coset::Table::mark"); }

  [[nodiscard]] bool reached() const { return true; }

  /// Makes work that is queued on `other` from now on run after this point.
  void hold_back(const Space& /*other*/) const {}
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Marker<Kokkos::Cuda> {
 public:
  explicit Marker(const Kokkos::Cuda& space) {
    const gpu::CurrentDevice device(space.cuda_device());
    gpu::check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "coset::Table");
    const cudaError_t status = cudaEventRecord(event_, space.cuda_stream());
    if (status != cudaSuccess) cudaEventDestroy(event_);
    gpu::check(status, "coset::Table");
  }
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker() { cudaEventDestroy(event_); }

  [[nodiscard]] bool reached() const {
    if (cudaEventQuery(event_) == cudaSuccess) return true;
    if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();  // no error for the next launch to report
    return false;
  }

  void hold_back(const Kokkos::Cuda& other) const {
    gpu::check(cudaStreamWaitEvent(other.cuda_stream(), event_, 0), "coset::Table");
  }

 private:
  cudaEvent_t event_ = nullptr;
};
#endif

/// What the copies of a table share, and the rules of its lifetime.
///
/// An operation makes one, calls `read_from` before it queues any work, fills it, and calls `publish`. The destructor
/// waits for the instance before it frees anything, also when the operation throws half way.
template <class Space>
class Storage {
 public:
  using Pointer = std::shared_ptr<Storage>;
  using Count = Kokkos::View<std::uint64_t, typename Space::memory_space>;

  /// Leaves the row count unset, and adds no columns.
  Storage(const Space& space, Schema table_schema);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  static const Pointer& of(const Table<Space>& table) { return table.storage_; }

  /// Makes this table's later work wait for that of `source`, and keeps `source` alive until it has been read.
  void read_from(const Pointer& source);

  /// Makes `space` the table's instance, after the work on the one before.
  void move_to(const Space& space);

  /// Ends the operation that filled `storage`.
  static Table<Space> publish(Pointer storage);

  /// Allocates the next column of the schema, with `capacity` items.
  Cells add_column();

  [[nodiscard]] std::vector<Cells> cells() const;

  /// Whether no view outside refers to the table's memory.
  [[nodiscard]] bool owns_memory_alone() const;

  void set_rows(std::uint64_t rows);

  /// Takes the least of the counts of `source`, `most`, and what `limit` points to on the device, if anything.
  void copy_rows(const Storage& source, std::uint64_t most = ~std::uint64_t{0}, const std::uint64_t* limit = nullptr);

  [[nodiscard]] std::optional<std::uint64_t> known_rows() const;
  void remember_rows(std::optional<std::uint64_t> rows);
  std::uint64_t rows();
  void wait();

  Schema schema;
  std::size_t capacity = 0;
  std::vector<AnyView> columns;
  Count count;
  typename Table<Space>::CountView count_source;  ///< a caller's count that queued work reads

 private:
  struct Reading {
    Pointer source;
    std::optional<Marker<Space>> done;
  };

  /// Lets go of the sources that have been read, however far back in a chain.
  void release_finished();

  Space space_;
  mutable std::mutex mutex_;  ///< guards the members below, which even a const table changes
  std::optional<std::uint64_t> known_rows_;
  std::list<Reading> readings_;  ///< more than one only in a table that is filled again and again
};

}  // namespace coset::detail::tables

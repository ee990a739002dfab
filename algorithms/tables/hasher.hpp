// Chooses the hash method for an execution space.
//
// A hasher is made from (space, grouping, most_rows). Its `run` fills partial groups of `capacity()` rows, and returns
// how many rows that makes. It tells of too many groups by returning 0, or by setting `*overflowed` on the device.
#pragma once

#include <coset/algorithms/tables/grouping.hpp>
#include <coset/algorithms/tables/host_hash.hpp>
#include <coset/core/launch.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/current_device.hpp>
#include <coset/algorithms/tables/cuda/block_hash.hpp>
#endif

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace coset::detail::tables {

/// A GPU that has no other form always sorts.
template <class Space>
class Hasher {
 public:
  Hasher(const Space& /*space*/, const Grouping& /*grouping*/, std::size_t /*most_rows*/) {}

  [[nodiscard]] std::size_t capacity() const { return 0; }
  std::size_t run(const std::uint64_t* /*rows*/, const PartialGroups& /*partial*/, Word* /*overflowed*/) const {
    return 0;
  }
};

/// On the host, `most_rows` is the row count.
template <class Space>
  requires is_host_space<Space>
class Hasher<Space> {
 public:
  Hasher(const Space& space, const Grouping& grouping, std::size_t rows)
      : space_(space), grouping_(grouping), plan_(HostHashPlan::make(grouping, rows)) {}

  [[nodiscard]] std::size_t capacity() const { return plan_ ? plan_->partial_capacity() : 0; }

  std::size_t run(const std::uint64_t* /*rows*/, const PartialGroups& partial, Word* /*overflowed*/) const {
    if (!plan_) return 0;
    std::array<std::size_t, HostHashPlan::max_chunks> groups{};
    std::atomic<bool> fits = true;
    run_host_tasks(space_, "coset::group_by::hash", plan_->chunks, [&](int chunk) {
      const std::optional<std::size_t> found = fits ? hash_chunk(grouping_, *plan_, chunk, partial) : std::nullopt;
      if (!found) fits = false;
      groups[chunk] = found.value_or(0);
    });
    return fits ? close_gaps(grouping_, *plan_, groups.data(), partial) : 0;
  }

 private:
  Space space_;
  const Grouping& grouping_;
  std::optional<HostHashPlan> plan_;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Hasher<Kokkos::Cuda> {
 public:
  Hasher(const Kokkos::Cuda& space, const Grouping& grouping, std::size_t most_rows)
      : device_(space.cuda_device()),
        stream_(space.cuda_stream()),
        grouping_(grouping),
        plan_(BlockHashPlan::make(grouping, most_rows)) {}

  [[nodiscard]] std::size_t capacity() const { return plan_ ? plan_->partial_capacity() : 0; }

  std::size_t run(const std::uint64_t* rows, const PartialGroups& partial, Word* overflowed) const {
    if (plan_) hash_blocks(stream_, grouping_, *plan_, rows, partial, overflowed);
    return capacity();
  }

 private:
  gpu::CurrentDevice device_;
  cudaStream_t stream_;
  const Grouping& grouping_;
  std::optional<BlockHashPlan> plan_;
};
#endif

}  // namespace coset::detail::tables

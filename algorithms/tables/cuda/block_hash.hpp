// The hash method on CUDA. Each block groups its share of the rows in shared memory.
#pragma once

#include <coset/algorithms/tables/grouping.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace coset::detail::tables {

struct BlockHashPlan {
  int blocks = 0;
  int warps = 0;         ///< in a block
  int block_groups = 0;  ///< the most that a block may have
  std::size_t shared_bytes = 0;

  /// Plans for at most `rows` rows on the current device. Returns no plan if there are too many keys or aggregates.
  static std::optional<BlockHashPlan> make(const Grouping& grouping, std::size_t rows);

  [[nodiscard]] std::size_t partial_capacity() const { return static_cast<std::size_t>(blocks) * block_groups; }
};

/// Fills all of `partial`, or sets `*overflowed` if the groups of some block do not fit. Rows that a block has no
/// group for get the table's first key and states that change nothing. `rows` and `overflowed` are on the device.
void hash_blocks(cudaStream_t stream, const Grouping& grouping, const BlockHashPlan& plan, const std::uint64_t* rows,
                 const PartialGroups& partial, Word* overflowed);

}  // namespace coset::detail::tables

// The hash method on the host. Each chunk of rows is grouped by one thread, in a table that stays in its cache.
// Needs no Kokkos.
#pragma once

#include <coset/algorithms/tables/grouping.hpp>

#include <cstddef>
#include <optional>

namespace coset::detail::tables {

/// The chunks depend on the number of rows alone, so that results do not depend on the number of threads.
struct HostHashPlan {
  static constexpr int max_chunks = 128;

  std::size_t rows = 0;
  int chunks = 0;
  std::size_t chunk_groups = 0;  ///< the most that a chunk may have

  /// Returns no plan if there are too many key columns.
  static std::optional<HostHashPlan> make(const Grouping& grouping, std::size_t rows);

  [[nodiscard]] std::size_t partial_capacity() const { return chunks * chunk_groups; }
};

/// Writes the groups of one chunk to that chunk's share of `partial`. Returns their number, or nothing if they do not
/// fit.
std::optional<std::size_t> hash_chunk(const Grouping& grouping, const HostHashPlan& plan, int chunk,
                                      const PartialGroups& partial);

/// Moves the `groups[chunk]` rows of each chunk together, and returns how many there are.
std::size_t close_gaps(const Grouping& grouping, const HostHashPlan& plan, const std::size_t* groups,
                       const PartialGroups& partial);

}  // namespace coset::detail::tables

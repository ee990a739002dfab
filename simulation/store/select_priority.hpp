#pragma once

#include <coset/algorithms/top_k.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <cstdint>

namespace coset::detail {

/// Finds the priority that exactly `above` of `count` priorities exceed. They lie in the memory of `space`, in an array
/// with room for `room_to_select(count)`, which is overwritten.
template <class Space>
Priority select_priority(const Space& space, Priority* priorities, std::uint64_t count, std::uint64_t above,
                         Workspace<Space>& workspace) {
  using Array = Kokkos::View<Priority*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
  // Select the side of the answer that has fewer members, and then its member that is nearest to the other side.
  const bool from_below = count - above <= above;
  const Array side(priorities + count, from_below ? count - above : above + 1);
  top_k(space, Array(priorities, count), side, workspace, {.smallest = from_below}, StoredBits<Priority>());
  top_k(space, side, Array(priorities, 1), workspace, {.smallest = !from_below}, StoredBits<Priority>());
  return read_back(space, "coset::select_priority", priorities);
}

}  // namespace coset::detail

#pragma once

#include <coset/algorithms/top_k.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <algorithm>
#include <cstdint>

namespace coset::detail {

/// The rank that `above` of `count` ranks are above. `ranks` lies in the memory of `space`, has room for
/// `room_to_select(count)`, and is overwritten.
template <class Space>
Priority select_priority(const Space& space, Priority* ranks, std::uint64_t count, std::uint64_t above,
                         Workspace<Space>& workspace) {
  using Ranks = Kokkos::View<Priority*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
  // Take the smaller side, and then its innermost member.
  const bool from_below = count - above <= above;
  const Ranks side(ranks + count, from_below ? count - above : above + 1);
  top_k(space, Ranks(ranks, count), side, workspace, {.smallest = from_below}, StoredBits<Priority>());
  top_k(space, side, Ranks(ranks, 1), workspace, {.smallest = !from_below}, StoredBits<Priority>());
  return read_back(space, "coset::select_priority", ranks);
}

}  // namespace coset::detail

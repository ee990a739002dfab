#pragma once

#include <coset/algorithms/top_k.hpp>
#include <coset/simulation/engine/row_queries.hpp>

#include <algorithm>
#include <cstdint>

namespace coset::detail {

/// The rank that `above` of `count` ranks are above. `ranks` lies in the memory of `space`, has room for
/// `room_to_select(count)`, and is overwritten.
template <class Space>
Rank select_rank(const Space& space, Rank* ranks, std::uint64_t count, std::uint64_t above,
                 Workspace<Space>& workspace) {
  using Ranks = Kokkos::View<Rank*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
  // Take the smaller side, and then its innermost member.
  const bool from_below = count - above <= above;
  const Ranks side(ranks + count, from_below ? count - above : above + 1);
  top_k(space, Ranks(ranks, count), side, workspace, {.smallest = from_below}, StoredBits<Rank>());
  top_k(space, side, Ranks(ranks, 1), workspace, {.smallest = !from_below}, StoredBits<Rank>());
  return read_back(space, "coset::select_rank", ranks);
}

}  // namespace coset::detail

// The ordered reduce of a tile of records. team.hpp says what a team, a tile, `scratch` and `valid` are.
#pragma once

#include <coset/algorithms/team_scan.hpp>

#include <cstddef>
#include <type_traits>

namespace coset {

/// The scratch that a reduce of records `T` needs, however many each thread holds.
template <class Team, class T>
COSET_INLINE constexpr std::size_t team_reduce_scratch_bytes(int team_size) {
  return team_scan_scratch_bytes<Team, T>(team_size);
}

/// Combines the valid items in order, and returns the result to every thread. With none it is unspecified.
///
/// `op(a, b)` must be associative. It need not commute and needs no identity.
template <class Team, class T, int N, class Op = Sum>
COSET_INLINE T team_reduce(const Team& team, void* scratch, const T (&items)[N], const Op& op = {},
                           int valid = whole_tile) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (valid <= 0) return items[0];
  const detail::Tile<N> tile(team, valid);
  const T total = detail::fold_items(items, tile.mine, op);
#ifdef __CUDA_ARCH__
  if constexpr (detail::is_cuda_team<Team>) {
    return detail::gpu::reduce_threads(team, scratch, total, op, tile.threads);
  } else
#endif
  {
    return detail::portable::reduce_threads(team, detail::scratch_array<T>(scratch), total, op, tile.threads);
  }
}

}  // namespace coset

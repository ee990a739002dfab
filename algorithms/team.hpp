// What all team collectives have in common. Needs no Kokkos.
//
// A team is the member of a Kokkos::TeamPolicy with a vector length of 1, a SizedTeam or a CudaBlock. Every thread of
// the team calls a collective, and passes the same arguments but for its own items.
//
// A tile is the team's items in order: thread r holds the positions r * N to r * N + N - 1 in an array of N. Only the
// first `valid` positions count. No operator, comparator or decomposer sees the others, and they are left unchanged.
//
// `scratch` points to level-0 team scratch (shared memory on CUDA), aligned to 8 bytes, of the size that the
// collective's ..._scratch_bytes function gives. No thread may still be using it when a collective starts. A collective
// ends with a barrier, so the next can use the same scratch at once.
#pragma once

#include <coset/core/host_device.hpp>

#include <climits>

namespace coset {

/// The `valid` count of a full tile. It is the default, and compiles the bounds checks away.
inline constexpr int whole_tile = INT_MAX;

/// A team whose size is known when the kernel is compiled, which makes the collectives faster on a GPU.
template <class Member, int Size>
struct SizedTeam {
  using execution_space = typename Member::execution_space;
  const Member& member;

  [[nodiscard]] COSET_INLINE int team_rank() const { return member.team_rank(); }
  [[nodiscard]] COSET_INLINE static constexpr int team_size() { return Size; }
  COSET_INLINE void team_barrier() const { member.team_barrier(); }
};

/// `member` must have `Size` threads. It needs the same scratch either way.
template <int Size, class Member>
COSET_INLINE SizedTeam<Member, Size> sized_team(const Member& member) {
  return {member};
}

/// `a + b`. Numbers take a faster path with this operator than with one of the caller's.
struct Sum {
  template <class T>
  COSET_INLINE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

/// `a < b`.
struct Less {
  template <class T>
  COSET_INLINE bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

}  // namespace coset

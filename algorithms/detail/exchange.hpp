// Moves the items of a tile between the threads of a team.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstddef>
#include <type_traits>

namespace coset::detail {

/// A tile in scratch, indexed by position. If `N` is even, a slot is left out after every 128 bytes or so, because the
/// i-th items of neighbouring threads would otherwise meet in a few banks.
template <class T, int N>
class ScratchTile {
 public:
  static_assert(std::is_trivially_copyable_v<T>);

  COSET_INLINE static constexpr std::size_t bytes(int team_size) {
    return has_values<T> ? scratch_bytes_for<T>(slot(team_size * N)) : 0;
  }

  COSET_INLINE explicit ScratchTile(void* scratch) : slots_(scratch_array<T>(scratch)) {}

  COSET_INLINE T& operator[](int position) const { return slots_[slot(position)]; }

 private:
  COSET_INLINE static constexpr int slot(int position) {
    constexpr int period_bits = sizeof(T) <= 4 ? 5 : 4;
    return N % 2 == 0 ? position + (position >> period_bits) : position;
  }

  T* slots_;
};

/// The scratch for exchanging keys and then values. `Value` is void if there are none.
template <class Key, class Value, int N>
COSET_INLINE constexpr std::size_t exchange_bytes(int team_size) {
  return greater(ScratchTile<Key, N>::bytes(team_size), ScratchTile<ValueOrNone<Value>, N>::bytes(team_size));
}

/// The positions of a thread's items: `first`, and then every `step`.
struct Arrangement {
  int first;
  int step;

  COSET_INLINE int operator[](int item) const { return first + item * step; }
};

/// The arrangement that the collectives take and leave.
template <int N, class Team>
COSET_INLINE Arrangement blocked(const Team& team) {
  return {team.team_rank() * N, 1};
}

/// The arrangement in which neighbouring threads hold neighbouring items, as suits a GPU's memory.
template <class Team>
COSET_INLINE Arrangement striped(const Team& team) {
  return {team.team_rank(), team.team_size()};
}

/// Item i goes to position `to[i]`, and is replaced by the item at `from[i]`. Ends with a barrier.
template <class Team, class T, int N, class To, class From>
COSET_INLINE void exchange(const Team& team, void* scratch, T (&items)[N], const To& to, const From& from) {
  if constexpr (has_values<T>) {
    const ScratchTile<T, N> tile(scratch);
    COSET_UNROLL
    for (int i = 0; i < N; ++i) tile[to[i]] = items[i];
    barrier(team);
    COSET_UNROLL
    for (int i = 0; i < N; ++i) items[i] = tile[from[i]];
    barrier(team);
  }
}

/// The same for keys and then their values.
template <class Team, class Key, class Value, int N, class To, class From>
COSET_INLINE void exchange_rows(const Team& team, void* scratch, Key (&keys)[N], Value (&values)[N], const To& to,
                                const From& from) {
  exchange(team, scratch, keys, to, from);
  exchange(team, scratch, values, to, from);
}

}  // namespace coset::detail

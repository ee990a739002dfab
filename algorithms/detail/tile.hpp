// Helpers for the implementations of the team collectives.
#pragma once

#include <coset/algorithms/team.hpp>
#include <coset/core/bits.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail {

inline constexpr int warp_size = 32;

/// The bits in a digit, both for a pass over GPU memory and for the CUDA team sort.
inline constexpr int radix_bits = 8;
inline constexpr int radix = 1 << radix_bits;

/// With at most this many items for each of 1024 threads, a count of items fits in 16 bits.
inline constexpr int max_counted_items = 63;

/// Whether `Team` is a CUDA thread block, and so takes the forms that use warp instructions.
template <class Team>
inline constexpr bool is_cuda_team = requires(const typename Team::execution_space& space) { space.cuda_stream(); };

/// Kokkos's barrier for CUDA branches on the shape of the block, which keeps the compiler from moving work across it.
template <class Team>
COSET_INLINE void barrier(const Team& team) {
#ifdef __CUDA_ARCH__
  if (is_cuda_team<Team>) return __syncthreads();
#endif
  team.team_barrier();
}

/// A team of one host thread.
struct SoloTeam {
  [[nodiscard]] COSET_INLINE static constexpr int team_rank() { return 0; }
  [[nodiscard]] COSET_INLINE static constexpr int team_size() { return 1; }
  COSET_INLINE static void team_barrier() {}
};

/// A team that takes the portable forms on any back end.
template <class Team>
struct PortableTeam {
  const Team& team;

  [[nodiscard]] COSET_INLINE int team_rank() const { return team.team_rank(); }
  [[nodiscard]] COSET_INLINE int team_size() const { return team.team_size(); }
  COSET_INLINE void team_barrier() const { team.team_barrier(); }
};

/// std::min and std::max, for use on a device.
template <class T>
COSET_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
COSET_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

/// Returns `number`, but nvcc cannot tell how it came about, and so keeps nothing else in registers in its place.
template <class Word>
COSET_INLINE Word untraced(Word number) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(number));
#endif
  return number;
}

/// The valid part of a tile with `N` items for each thread.
template <int N>
struct Tile {
  int items;    ///< in the whole tile
  int threads;  ///< that hold at least one
  int mine;     ///< that this thread holds
  bool whole;   ///< whether the tile is full, which the compiler knows if `valid` is a constant

  template <class Team>
  COSET_INLINE Tile(const Team& team, int valid)
      : items(valid == whole_tile ? team.team_size() * N : lesser(valid, team.team_size() * N)),
        threads(valid == whole_tile ? team.team_size() : (items + N - 1) / N),
        mine(valid == whole_tile ? N : greater(0, lesser(N, items - team.team_rank() * N))),
        whole(valid == whole_tile) {}

  [[nodiscard]] COSET_INLINE bool holds(int position) const { return whole || position < items; }
};

inline constexpr std::size_t scratch_alignment = 8;

/// The scratch that `count` items take: a multiple of 8 bytes, with room to align them.
template <class T>
COSET_INLINE constexpr std::size_t scratch_bytes_for(int count) {
  const std::size_t slack = alignof(T) > scratch_alignment ? alignof(T) - scratch_alignment : 0;
  return divide_up(count * sizeof(T), scratch_alignment) * scratch_alignment + slack;
}

/// The array that starts `offset` bytes into `scratch`, where `offset` is a sum of `scratch_bytes_for`.
template <class T>
COSET_INLINE T* scratch_array(void* scratch, std::size_t offset = 0) {
  char* start = static_cast<char*>(scratch) + offset;
  if constexpr (alignof(T) > scratch_alignment) start += -reinterpret_cast<std::uintptr_t>(start) & (alignof(T) - 1);
#ifdef __CUDA_ARCH__
  // Kokkos hides that this is shared memory, and generic addressing is slower. Saying so with __builtin_assume can make
  // nvcc 13.0 take the rest of the kernel for unreachable.
  start = static_cast<char*>(__cvta_shared_to_generic(__cvta_generic_to_shared(start)));
#endif
  return reinterpret_cast<T*>(start);
}

/// An array of records that need not have a default constructor.
template <class T, int N>
union Uninitialized {
  COSET_INLINE Uninitialized() {}  // NOLINT(*-use-equals-default,*-member-init): that would construct the records.
  T items[N];
};

/// The value type of an algorithm on keys alone.
struct NoValue {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<std::remove_const_t<Value>, NoValue>;

/// The public functions spell NoValue as void.
template <class Value>
using ValueOrNone = std::conditional_t<std::is_void_v<Value>, NoValue, Value>;

struct BitOr {
  COSET_INLINE std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return a | b; }
};

/// Combines the first `count` of a thread's items, in order. Gives `items[0]` if there are none.
template <class T, int N, class Op>
COSET_INLINE T fold_items(const T (&items)[N], int count, const Op& op) {
  T total = items[0];
  COSET_UNROLL
  for (int i = 1; i < N; ++i) {
    if (i < count) total = op(total, items[i]);
  }
  return total;
}

/// Whether `Op` is the addition of numbers, which may be given any value and does nothing else.
template <class T, class Op>
inline constexpr bool is_plain_sum = std::is_same_v<Op, Sum> && std::is_arithmetic_v<T>;

template <class T, class Op>
inline constexpr bool is_integer_sum = is_plain_sum<T, Op> && std::is_integral_v<T> && !std::is_same_v<T, bool>;

/// `op(before, item)`, or `item` alone.
template <class T, class Op>
COSET_INLINE T combine_if(bool has_before, const T& before, const T& item, const Op& op) {
  if constexpr (is_integer_sum<T, Op>) {
    return op(has_before ? before : T{0}, item);  // This needs no branch.
  } else {
    return has_before ? static_cast<T>(op(before, item)) : item;
  }
}

/// A scan of one value for each thread.
template <class T>
struct ThreadScan {
  T before;  ///< the values of the earlier threads combined; unspecified on thread 0
  T total;
};

}  // namespace coset::detail

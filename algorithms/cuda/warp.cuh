// Warp instructions on records. In a last warp that is not full, the missing lanes count as having exited.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace coset::detail::gpu {

inline constexpr unsigned all_lanes = 0xffffffff;

__device__ __forceinline__ int lane_of(int rank) { return rank & (warp_size - 1); }
__device__ __forceinline__ int warp_of(int rank) { return static_cast<int>(static_cast<unsigned>(rank) / warp_size); }
__device__ __forceinline__ int warps_of(int threads) { return warp_of(threads + warp_size - 1); }

/// Whether one instruction applies `Op` across a warp.
template <class T, class Op>
inline constexpr bool has_warp_sum =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    std::is_same_v<Op, Sum> && (std::is_same_v<T, unsigned> || std::is_same_v<T, int>);
#else
    false;
#endif

/// CUDA's 64-bit atomics take another type than std::uint64_t.
__device__ __forceinline__ unsigned long long* as_atomic(std::uint64_t* word) {
  return reinterpret_cast<unsigned long long*>(word);
}

/// Applies `shuffle` to each 32-bit word of a record.
template <class T, class Shuffle>
__device__ __forceinline__ T shuffle_words(T record, Shuffle shuffle) {
  constexpr int count = (sizeof(T) + 3) / 4;
  unsigned words[count] = {};
  memcpy(words, &record, sizeof(T));
  COSET_UNROLL
  for (int i = 0; i < count; ++i) words[i] = shuffle(words[i]);
  memcpy(&record, words, sizeof(T));
  return record;
}

template <class T>
__device__ __forceinline__ T shuffle_up(const T& record, int distance) {
  return shuffle_words(record, [distance](unsigned word) { return __shfl_up_sync(all_lanes, word, distance); });
}

template <class T>
__device__ __forceinline__ T shuffle_down(const T& record, int distance) {
  return shuffle_words(record, [distance](unsigned word) { return __shfl_down_sync(all_lanes, word, distance); });
}

template <class T>
__device__ __forceinline__ T shuffle_from(const T& record, int lane) {
  return shuffle_words(record, [lane](unsigned word) { return __shfl_sync(all_lanes, word, lane); });
}

/// Scans the values of a warp's first `lanes` lanes. All its lanes call this, and the others get nothing of use.
template <class T, class Op>
__device__ __forceinline__ T scan_lanes(T value, const Op& op, int lane, int lanes) {
  const int earlier_lanes = lanes >= warp_size || lane < lanes ? lane : 0;
  COSET_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if constexpr (has_warp_sum<T, Op>) {  // The shuffle itself tells whether there is such a lane.
      asm volatile(
          "{ .reg .u32 earlier; .reg .pred found; shfl.sync.up.b32 earlier|found, %0, %1, 0, 0xffffffff;"
          "  @found add.u32 %0, %0, earlier; }"
          : "+r"(value)
          : "r"(distance));
    } else {
      const T earlier = shuffle_up(value, distance);
      if (distance <= earlier_lanes) value = op(earlier, value);
    }
  }
  return value;
}

/// Gives lane 0 the values of a warp's first `lanes` lanes, combined. All its lanes call this.
template <class T, class Op>
__device__ __forceinline__ T reduce_lanes(T value, const Op& op, int lane, int lanes) {
  if constexpr (has_warp_sum<T, Op>) {
    return __reduce_add_sync(all_lanes, lanes >= warp_size || lane < lanes ? value : 0);
  } else {
    // In a full warp, what a lane would add beyond the end never reaches lane 0.
    const bool harmless = is_plain_sum<T, Op> && lanes >= warp_size;
    const int later_lanes = harmless ? warp_size : lesser(lanes, int{warp_size}) - 1 - lane;
    COSET_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const T later = shuffle_down(value, distance);
      if (distance <= later_lanes) value = op(value, later);
    }
    return value;
  }
}

/// The lanes whose `digit` agrees with this lane's in one bit.
///
/// Ranking is bound by the logic unit, so the complement is a multiply-add by -1, which runs on another. The compiler
/// would undo that if it knew the factor, so the factor comes from the depth of the block, which is always 1.
__device__ __forceinline__ unsigned lanes_with_bit(unsigned digit, int bit) {
  unsigned lanes;
  asm volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
      "  @!set mad.lo.s32 %0, %0, %2, %2; }"
      : "=&r"(lanes)
      : "r"(digit & (1U << bit)), "r"(-static_cast<int>(blockDim.z)));
  return lanes;
}

/// Those of `lanes` that have this lane's digit. A vote for each bit is faster than the match instruction, whose time
/// grows with the number of different values.
__device__ __forceinline__ unsigned lanes_with_digit(unsigned digit, unsigned lanes) {
  COSET_UNROLL
  for (int bit = 0; bit < radix_bits; bit += 2) {
    const unsigned low = lanes_with_bit(digit, bit);
    const unsigned high = lanes_with_bit(digit, bit + 1);
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(low), "r"(high));  // an AND of three
  }
  return lanes;
}

/// Gives each lane the next place for its digit, in lane order, and advances `counter`, the warp's own for that digit,
/// past them. `present` has a bit for each lane that the warp has.
__device__ __forceinline__ unsigned claim_place(unsigned* counter, unsigned digit, int lane, unsigned present) {
  const unsigned peers = lanes_with_digit(digit, present);
  const int last = warp_size - 1 - __clz(static_cast<int>(peers));
  const unsigned earlier = __popc(peers & ((1U << lane) - 1));
  unsigned first = 0;
  if (lane == last) first = atomicAdd(counter, earlier + 1);
  return __shfl_sync(all_lanes, first, last) + earlier;
}

}  // namespace coset::detail::gpu

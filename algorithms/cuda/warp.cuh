// Warp instructions on records. In a last warp that is not full, the missing lanes count as having exited.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstdint>
#include <cstring>

namespace coset::detail::gpu {

inline constexpr unsigned all_lanes = 0xffffffff;

__device__ __forceinline__ int lane_of(int rank) { return rank & (warp_size - 1); }
__device__ __forceinline__ int warp_of(int rank) { return static_cast<int>(static_cast<unsigned>(rank) / warp_size); }
__device__ __forceinline__ int warps_of(int threads) { return warp_of(threads + warp_size - 1); }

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

/// The lanes whose `digit` agrees with this lane's in its low `Bits` bits. A vote for each bit is faster than the match
/// instruction, whose time grows with the number of different values.
template <int Bits>
__device__ __forceinline__ unsigned lanes_with_digit(unsigned digit) {
  unsigned lanes = all_lanes;
  COSET_UNROLL
  for (int bit = 0; bit < Bits; ++bit) {
    unsigned agree;
    // In C++ the compiler spends a select on each bit; here one predicate serves the vote and the complement.
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
        : "=r"(agree)
        : "r"(digit & (1U << bit)));
    lanes &= agree;
  }
  return lanes;
}

/// Gives each lane the next place for its digit, in lane order, and advances the warp's counters past them. `present`
/// has a bit for each lane that the warp has.
template <int Bits>
__device__ __forceinline__ unsigned claim_place(unsigned* counters, unsigned digit, int lane, unsigned present) {
  const unsigned peers = lanes_with_digit<Bits>(digit) & present;
  const int last = warp_size - 1 - __clz(static_cast<int>(peers));
  const unsigned earlier = __popc(peers & ((1U << lane) - 1));
  unsigned first = 0;
  if (lane == last) first = atomicAdd(counters + digit, earlier + 1);
  return __shfl_sync(all_lanes, first, last) + earlier;
}

}  // namespace coset::detail::gpu

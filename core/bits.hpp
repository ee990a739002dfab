// Bit operations for host and device code.
#pragma once

#include <coset/core/host_device.hpp>

#include <cstdint>

namespace coset::detail {

COSET_INLINE int popcount(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

/// Whether an odd number of bits is set.
COSET_INLINE bool parity(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return (__popc(static_cast<unsigned>(word) ^ static_cast<unsigned>(word >> 32)) & 1) != 0;
#else
  return __builtin_parityll(word) != 0;
#endif
}

/// The position of the lowest set bit. Requires `word != 0`.
COSET_INLINE int lowest_bit(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

/// Calls `visit(position)` for each set bit, from the lowest up.
template <class Visit>
COSET_INLINE void for_each_bit(std::uint64_t word, Visit&& visit) {
  for (; word != 0; word &= word - 1) visit(lowest_bit(word));
}

/// std::bit_cast, callable on a device.
template <class To, class From>
COSET_INLINE To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);  // nvcc would compile a memcpy to one load for each byte
}

/// A bijection in which every output bit depends on every input bit (the SplitMix64 finalizer).
COSET_INLINE std::uint64_t mix_bits(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// `count / size`, rounded up. Does not overflow.
template <class Integer>
COSET_INLINE constexpr Integer divide_up(Integer count, Integer size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace coset::detail

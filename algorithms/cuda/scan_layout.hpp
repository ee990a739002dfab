// The scratch of the CUDA team scan. Needs no CUDA.
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstddef>

namespace coset::detail::gpu {

/// Small records are scanned by raking: each lane of one warp walks through the values of several threads.
template <class T>
inline constexpr bool is_raked = sizeof(T) <= 16;

/// The values for each raking lane. A slot is left out after each lane's, which keeps the lanes in different banks.
inline constexpr int raked_items = 8;
inline constexpr int max_raked_threads = raked_items * warp_size;
inline constexpr int raked_slots = (raked_items + 1) * warp_size;

/// A value in scratch, aligned so that one instruction moves it.
template <class T>
struct alignas(sizeof(T) == 8 || sizeof(T) == 16 ? sizeof(T) : alignof(T)) RakedSlot {
  T value;
};

/// The scratch for a large record also serves for 32-bit counts.
template <class T>
COSET_INLINE constexpr std::size_t scan_scratch_bytes(int team_size) {
  const int raked = team_size > warp_size ? raked_slots : 0;
  return greater(scratch_bytes_for<T>(divide_up(team_size, int{warp_size})),
                 is_raked<T> ? scratch_bytes_for<RakedSlot<T>>(raked) : scratch_bytes_for<unsigned>(raked));
}

template <class T, int TeamSize>
struct alignas(scratch_alignment) BlockScanScratch {
  std::byte bytes[scan_scratch_bytes<T>(TeamSize)];
};

}  // namespace coset::detail::gpu

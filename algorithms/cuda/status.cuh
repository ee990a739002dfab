// The words by which a tile tells later tiles of the same launch what it has counted.
#pragma once

namespace coset::detail::gpu {

/// A status word is a 30-bit count under a 2-bit stage. The stage goes up by one when the tile's own count is there,
/// and again for the total with all tiles before it.
inline constexpr int stage_shift = 30;
inline constexpr unsigned stage_step = 1U << stage_shift;

__device__ __forceinline__ unsigned load_status(const unsigned* word) {
  unsigned status;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(status) : "l"(word) : "memory");
  return status;
}

__device__ __forceinline__ void store_status(unsigned* word, unsigned status) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(word), "r"(status) : "memory");
}

}  // namespace coset::detail::gpu

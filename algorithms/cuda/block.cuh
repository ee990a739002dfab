#pragma once

#include <coset/algorithms/detail/tile.hpp>

namespace coset {

/// The one-dimensional thread block of a plain CUDA kernel, as a team for the collectives. Needs no Kokkos.
///
/// With a `Size` of 0 the size is `blockDim.x`. Any other must equal it, and lets the compiler unroll.
template <int Size = 0>
struct CudaBlock {
#ifdef __CUDA_ARCH__
  COSET_INLINE int team_rank() const { return static_cast<int>(threadIdx.x); }
  COSET_INLINE int team_size() const { return Size != 0 ? Size : static_cast<int>(blockDim.x); }
  COSET_INLINE void team_barrier() const { __syncthreads(); }
#else  // The host pass only needs the declarations.
  __host__ __device__ int team_rank() const;
  __host__ __device__ int team_size() const;
  __host__ __device__ void team_barrier() const;
#endif
};

template <int Size>
inline constexpr bool detail::is_cuda_team<CudaBlock<Size>> = true;

}  // namespace coset

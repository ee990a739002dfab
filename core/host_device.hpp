// Marks for code that both the host and a GPU compile. Needs no Kokkos, so that .cu files can use it.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
#define COSET_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define COSET_INLINE inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define COSET_UNROLL _Pragma("unroll")
#define COSET_NO_UNROLL _Pragma("unroll 1")
#else
#define COSET_UNROLL
#define COSET_NO_UNROLL
#endif

// Relaxed atomics on words in a device's memory, for kernels that are also compiled without Kokkos. Each returns the
// word as it was.
#pragma once

#include <coset/core/host_device.hpp>

#include <cstdint>

namespace coset::detail {

// NOLINTBEGIN(readability-non-const-parameter): the builtins write through the pointers.
COSET_INLINE std::uint64_t fetch_add(std::uint64_t* word, std::uint64_t added) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), added);
#else
  return __atomic_fetch_add(word, added, __ATOMIC_RELAXED);
#endif
}

COSET_INLINE std::uint64_t fetch_or(std::uint64_t* word, std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(reinterpret_cast<unsigned long long*>(word), bits);
#else
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

COSET_INLINE std::uint64_t set_if_zero(std::uint64_t* word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(reinterpret_cast<unsigned long long*>(word), 0, value);
#else
  std::uint64_t old = 0;
  __atomic_compare_exchange_n(word, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return old;
#endif
}
// NOLINTEND(readability-non-const-parameter)

}  // namespace coset::detail

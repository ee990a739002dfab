#pragma once

#include <coset/algorithms/cuda/check.hpp>
#include <coset/algorithms/cuda/current_device.hpp>

#include <cstddef>

namespace coset::detail::gpu {

inline std::size_t free_device_bytes(int device) {
  const CurrentDevice current(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace coset::detail::gpu

#pragma once

#include <coset/algorithms/cuda/check.hpp>
#include <coset/algorithms/cuda/current_device.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace coset::detail::gpu {

inline std::size_t free_device_bytes(int device) {
  const CurrentDevice current(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

/// A number that is the same for one device in all processes, however they count their devices.
inline std::uint64_t device_name(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  return std::hash<std::string_view>{}({properties.uuid.bytes, sizeof(properties.uuid.bytes)});
}

}  // namespace coset::detail::gpu

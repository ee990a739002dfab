// Checked calls of the CUDA runtime. Needs no Kokkos.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace coset::detail::gpu {

/// Throws std::runtime_error if a CUDA call made by `what` failed.
inline void check(cudaError_t status, const char* what = "coset") {
  if (status != cudaSuccess) throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
}

/// Makes `device` the calling thread's device while this lives, as a launch on one of its streams requires.
class CurrentDevice {
 public:
  explicit CurrentDevice(int device) : device_(device) {
    check(cudaGetDevice(&previous_));
    if (previous_ != device_) check(cudaSetDevice(device_));
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }

 private:
  int device_;
  int previous_ = 0;
};

/// An attribute of the calling thread's device.
inline int device_attribute(cudaDeviceAttr attribute, const char* what = "coset") {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), what);
  check(cudaDeviceGetAttribute(&value, attribute, device), what);
  return value;
}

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

#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace coset::detail::gpu {

/// Throws std::runtime_error if a CUDA call made by `what` failed.
inline void check(cudaError_t status, const char* what = "coset") {
  if (status != cudaSuccess) throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
}

}  // namespace coset::detail::gpu

#pragma once

#include <coset/core/kokkos_compat.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/check.hpp>
#include <coset/algorithms/cuda/current_device.hpp>
#endif

namespace coset::detail::tables {

/// The point that an instance's queue has come to when this is made. Kokkos has no events, so the portable form waits
/// for that point at once.
template <class Space>
class Marker {
 public:
  explicit Marker(const Space& space) { fence(space, "coset::Table::mark"); }

  [[nodiscard]] bool reached() const { return true; }

  /// Makes work that is queued on `other` from now on run after this point.
  void hold_back(const Space& /*other*/) const {}
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Marker<Kokkos::Cuda> {
 public:
  explicit Marker(const Kokkos::Cuda& space) {
    const gpu::CurrentDevice device(space.cuda_device());
    gpu::check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "coset::Table");
    const cudaError_t status = cudaEventRecord(event_, space.cuda_stream());
    if (status != cudaSuccess) cudaEventDestroy(event_);
    gpu::check(status, "coset::Table");
  }
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker() { cudaEventDestroy(event_); }

  [[nodiscard]] bool reached() const {
    if (cudaEventQuery(event_) == cudaSuccess) return true;
    if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();  // no error for the next launch to report
    return false;
  }

  void hold_back(const Kokkos::Cuda& other) const {
    gpu::check(cudaStreamWaitEvent(other.cuda_stream(), event_, 0), "coset::Table");
  }

 private:
  cudaEvent_t event_ = nullptr;
};
#endif

}  // namespace coset::detail::tables

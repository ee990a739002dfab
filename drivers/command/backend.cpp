#include "backend.hpp"

#include <coset/core/kokkos_compat.hpp>
#include <coset/io/text/wording.hpp>

#include <stdexcept>
#include <utility>

namespace coset::command {
namespace {

/// A Kokkos with CUDA starts the GPU whichever back end is used, and aborts if there is none.
void require_gpu_if_built() {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status != cudaSuccess || devices == 0) {
    throw std::runtime_error(std::string("a build with CUDA needs a GPU for every back end, and none can be used (") +
                             cudaGetErrorString(status) + "); run it where there is one, or build without CUDA");
  }
#endif
}

}  // namespace

std::vector<std::string> built_backends() {
  return {
#ifdef KOKKOS_ENABLE_CUDA
      "cuda",
#endif
#ifdef KOKKOS_ENABLE_OPENMP
      "openmp",
#endif
#ifdef KOKKOS_ENABLE_SERIAL
      "serial",
#endif
  };
}

Backend::Backend(std::string name, int threads) : name_(std::move(name)) {
  require_gpu_if_built();
  detail::initialize_kokkos(name_ == "serial" ? 1 : threads);
}

Backend::~Backend() { Kokkos::finalize(); }

std::string Backend::description() const {
  if (name_ != "openmp") return name_;
  return name_ + ", " + detail::counted(Kokkos::DefaultHostExecutionSpace().concurrency(), "thread");
}

PropagateResult Backend::propagate(const Circuit& circuit, const PauliSum& observable,
                                   const PropagateOptions& options) const {
#ifdef KOKKOS_ENABLE_CUDA
  if (name_ == "cuda") return coset::propagate(Kokkos::Cuda(), circuit, observable, options);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (name_ == "openmp") return coset::propagate(Kokkos::OpenMP(), circuit, observable, options);
#endif
#ifdef KOKKOS_ENABLE_SERIAL
  if (name_ == "serial") return coset::propagate(Kokkos::Serial(), circuit, observable, options);
#endif
  throw std::invalid_argument("this build has no back end '" + name_ + "'");
}

}  // namespace coset::command

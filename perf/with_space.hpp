#pragma once

#include <coset/core/kokkos_compat.hpp>

#include <stdexcept>

#include "backend.hpp"

namespace coset::perf {

/// Calls `body(space)` with an instance of the back end's execution space.
template <class Body>
void with_space(Backend backend, const Body& body) {
#ifdef KOKKOS_ENABLE_CUDA
  if (backend == Backend::cuda) return body(Kokkos::Cuda());
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend == Backend::openmp) return body(Kokkos::OpenMP());
#endif
#ifdef KOKKOS_ENABLE_SERIAL
  if (backend == Backend::serial) return body(Kokkos::Serial());
#endif
  throw std::invalid_argument("this build has no " + to_string(backend) + " back end");
}

}  // namespace coset::perf

#include "backend.hpp"

#include <coset/core/kokkos_compat.hpp>

#include <stdexcept>

namespace coset::perf {

std::string to_string(Backend backend) {
  if (backend == Backend::cuda) return "cuda";
  return backend == Backend::openmp ? "openmp" : "serial";
}

std::vector<Backend> built_backends() {
  std::vector<Backend> backends;
#ifdef KOKKOS_ENABLE_CUDA
  backends.push_back(Backend::cuda);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  backends.push_back(Backend::openmp);
#endif
#ifdef KOKKOS_ENABLE_SERIAL
  backends.push_back(Backend::serial);
#endif
  return backends;
}

Backend backend_named(const std::string& name) {
  for (const Backend backend : built_backends()) {
    if (to_string(backend) == name) return backend;
  }
  throw std::invalid_argument("this build has no back end '" + name + "'");
}

int host_threads(Backend backend) {
  return backend == Backend::serial ? 1 : Kokkos::DefaultHostExecutionSpace().concurrency();
}

void run_with_kokkos(int threads, const std::function<void()>& body) {
  detail::initialize_kokkos(threads);
  try {
    body();
  } catch (...) {
    Kokkos::finalize();
    throw;
  }
  Kokkos::finalize();
}

}  // namespace coset::perf

#include "kokkos_session.hpp"

#include <coset/core/kokkos_compat.hpp>

namespace coset::test {

int run_with_kokkos(const std::function<int()>& body) {
  detail::initialize_kokkos(0);
  const int status = body();
  Kokkos::finalize();
  return status;
}

}  // namespace coset::test

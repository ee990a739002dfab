#pragma once

#include <coset/core/kokkos_compat.hpp>

#include <type_traits>

namespace coset::test {

/// Calls `body(space)` with an instance of each execution space that is built: Serial, the host's, and the device's.
template <class Body>
void for_each_space(const Body& body) {
  using Host = Kokkos::DefaultHostExecutionSpace;
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (!std::is_same_v<Host, Kokkos::Serial>) body(Kokkos::Serial());
#endif
  body(Host());
  if constexpr (!std::is_same_v<Kokkos::DefaultExecutionSpace, Host>) body(Kokkos::DefaultExecutionSpace());
}

}  // namespace coset::test

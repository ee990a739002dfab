// Teams as on a GPU that the tests may never meet: one wavefront of 64 threads, 48 KiB of shared memory, and none of
// CUDA's forms of the collectives.
#pragma once

#include <coset/algorithms/detail/teams.hpp>

#include <cstddef>

#include "simulated_team.hpp"

namespace coset::test {

/// Kokkos keeps a little over 8 KiB of the 48 for itself.
inline constexpr std::size_t narrow_scratch_bytes = std::size_t{39} << 10;

/// Takes the place of detail::DeviceTeams. The teams are real on a GPU, and simulated on the host.
template <class Space>
struct NarrowTeams {
  static constexpr int size = 64;
  Space space;

  template <class Kernel>
  void run(const char* label, int teams, const Kernel& kernel) const {
    static_assert(Kernel::scratch_bytes <= narrow_scratch_bytes);
    if constexpr (detail::is_host_space<Space>) {
      SimulatedTeams<Space, size>{space}.run(label, teams, kernel);
    } else {
      detail::DeviceTeams<Space, size, 1>{space}.run(label, teams, detail::WithPortableCollectives<Kernel>{kernel});
    }
  }
};

/// Calls `body(space)` for the host, and for the GPU if there is one.
template <class Body>
void on_host_and_gpu(const Body& body) {
  body(Kokkos::DefaultHostExecutionSpace());
  if constexpr (!detail::is_host_space<Kokkos::DefaultExecutionSpace>) body(Kokkos::DefaultExecutionSpace());
}

}  // namespace coset::test

// The one header that knows how Kokkos 3.4 to 5 differ. Include it in place of <Kokkos_Core.hpp>.
#pragma once

#include <Kokkos_Core.hpp>

#include <string>

namespace coset::detail {

/// Whether kernels on `Space` run on the host's cores.
template <class Space>
inline constexpr bool is_host_space = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

template <class View>
inline constexpr int view_rank = static_cast<int>(View::traits::rank);

/// Starts Kokkos with `threads` host threads, or with its own choice if that is 0.
inline void initialize_kokkos(int threads) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (threads > 0) settings.set_num_threads(threads);
  settings.set_disable_warnings(true);
#else
  Kokkos::InitArguments settings;
  if (threads > 0) settings.num_threads = threads;
  settings.disable_warnings = true;
#endif
  Kokkos::initialize(settings);
}

/// Waits for the work queued on `space`, and for no other instance.
template <class Space>
void fence(const Space& space, [[maybe_unused]] const std::string& label) {
#if KOKKOS_VERSION >= 30500
  space.fence(label);
#else
  space.fence();
#endif
}

}  // namespace coset::detail

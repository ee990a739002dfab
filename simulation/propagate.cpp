// Connects the engine to Kokkos's execution spaces.

#include <coset/core/free_memory.hpp>
#include <coset/core/kokkos_compat.hpp>
#include <coset/simulation/engine/host/host_store.hpp>
#include <coset/simulation/engine/run.hpp>

namespace coset {
namespace detail {
namespace {

template <class Space>
HostThreads threads_of(const Space& space) {
  return {space.concurrency(), [space](const char* label, int workers, const std::function<void(int)>& work) {
            const Kokkos::RangePolicy<Space> policy(space, 0, workers, Kokkos::ChunkSize(1));
            Kokkos::parallel_for(label, policy, [&work](int worker) { work(worker); });
            fence(space, label);
          }};
}

}  // namespace

template <class Space>
PropagateResult propagate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                          const PropagateOptions& options, const EngineOverrides& overrides) {
  const Backend backend{[] { return free_host_bytes(); },
                        [&](const StoreSettings& settings) { return make_host_store(settings, threads_of(space)); }};
  return run_propagation(backend, circuit, observable, options, overrides);
}

}  // namespace detail

template <class Space>
PropagateResult propagate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                          const PropagateOptions& options) {
  return detail::propagate(space, circuit, observable, options, {});
}

#define COSET_INSTANTIATE_PROPAGATE(Space)                                                                           \
  template PropagateResult propagate(const Space&, const Circuit&, const PauliSum&, const PropagateOptions&);        \
  template PropagateResult detail::propagate(const Space&, const Circuit&, const PauliSum&, const PropagateOptions&, \
                                             const detail::EngineOverrides&);

#ifdef KOKKOS_ENABLE_SERIAL
COSET_INSTANTIATE_PROPAGATE(Kokkos::Serial)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
COSET_INSTANTIATE_PROPAGATE(Kokkos::OpenMP)
#endif
#ifdef KOKKOS_ENABLE_THREADS
COSET_INSTANTIATE_PROPAGATE(Kokkos::Threads)
#endif

}  // namespace coset

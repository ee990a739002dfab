// Connects the engine to Kokkos's execution spaces.

#include <coset/core/free_memory.hpp>
#include <coset/core/launch.hpp>
#include <coset/simulation/engine/host/host_store.hpp>
#include <coset/simulation/engine/runs.hpp>
#include <coset/simulation/engine/tiled/tiled_store.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/free_memory.hpp>
#endif

namespace coset {
namespace detail {
namespace {

/// Names the work of a call for profiling tools, for as long as it lives.
struct Region {
  explicit Region(const char* label) { Kokkos::Profiling::pushRegion(label); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

template <class Space>
HostThreads threads_of(const Space& space) {
  return {space.concurrency(),
          [space](const char* label, int workers, const std::function<void(int)>& work) {
            run_host_tasks(space, label, workers, work);
          },
          [space](Rank* ranks, std::uint64_t count, std::uint64_t above) {
            Workspace<Space> workspace;
            return select_rank(space, ranks, count, above, workspace);
          }};
}

template <class Space>
std::uint64_t free_bytes(const Space& /*space*/) {
  return free_host_bytes();
}

template <class Space>
std::uint64_t memory_name(const Space& /*space*/) {
  return 0;
}

#ifdef KOKKOS_ENABLE_CUDA
std::uint64_t memory_name(const Kokkos::Cuda& space) { return gpu::device_name(space.cuda_device()); }
std::uint64_t free_bytes(const Kokkos::Cuda& space) { return gpu::free_device_bytes(space.cuda_device()); }
#endif

template <class Space>
std::unique_ptr<TermStore> make_store(const Space& space, const StoreSettings& settings,
                                      const EngineOverrides& overrides) {
  if constexpr (is_host_space<Space>) {
    if (!overrides.portable) return make_host_store(settings, threads_of(space), overrides.instructions);
  }
  return std::make_unique<TiledStore<Space>>(space, settings, overrides.portable);
}

template <class Space>
Backend backend_of(const Space& space, const EngineOverrides& overrides) {
  const auto usable_bytes = [space](const PropagateWorkspace* workspace) {
    return free_bytes(space) + (workspace == nullptr || is_host_space<Space> ? 0 : workspace->bytes());
  };
  const bool is_tiled = !is_host_space<Space> || overrides.portable;
  return {usable_bytes,
          [=](const StoreSettings& settings) { return make_store(space, settings, overrides); },
          overrides,
          is_host_space<Space>,
          is_tiled,
          [space] { return memory_name(space); },
          [=](bool mpi_reaches_device) {
            return make_exchange_space(space,
                                       {.is_staged = is_tiled && !mpi_reaches_device, .portable = overrides.portable});
          }};
}

}  // namespace

template <class Space>
PropagateResult propagate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                          const PropagateOptions& options, const EngineOverrides& overrides) {
  const Region region("coset::propagate");
  return run_propagation(backend_of(space, overrides), circuit, observable, options);
}

template <class Space>
GradientResult differentiate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options, const EngineOverrides& overrides) {
  const Region region("coset::differentiate");
  return run_gradient(backend_of(space, overrides), circuit, observable, options);
}

}  // namespace detail

template <class Space>
PropagateResult propagate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                          const PropagateOptions& options) {
  return detail::propagate(space, circuit, observable, options, {});
}

template <class Space>
GradientResult differentiate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options) {
  return detail::differentiate(space, circuit, observable, options, {});
}

template <class Space>
std::vector<std::vector<StepReport>> expectation_values(const Space& space, const Circuit& circuit,
                                                        const std::vector<PauliSum>& observables,
                                                        const PropagateOptions& options) {
  const detail::Region region("coset::expectation_values");
  return detail::run_observables(detail::backend_of(space, {}), circuit, observables, options);
}

#define COSET_INSTANTIATE_PROPAGATE(Space)                                                                           \
  template PropagateResult propagate(const Space&, const Circuit&, const PauliSum&, const PropagateOptions&);        \
  template GradientResult differentiate(const Space&, const Circuit&, const PauliSum&, const PropagateOptions&);     \
  template std::vector<std::vector<StepReport>> expectation_values(                                                  \
      const Space&, const Circuit&, const std::vector<PauliSum>&, const PropagateOptions&);                          \
  template PropagateResult detail::propagate(const Space&, const Circuit&, const PauliSum&, const PropagateOptions&, \
                                             const detail::EngineOverrides&);                                        \
  template GradientResult detail::differentiate(const Space&, const Circuit&, const PauliSum&,                       \
                                                const PropagateOptions&, const detail::EngineOverrides&);

#ifdef KOKKOS_ENABLE_SERIAL
COSET_INSTANTIATE_PROPAGATE(Kokkos::Serial)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
COSET_INSTANTIATE_PROPAGATE(Kokkos::OpenMP)
#endif
#ifdef KOKKOS_ENABLE_CUDA
COSET_INSTANTIATE_PROPAGATE(Kokkos::Cuda)
#endif
#ifdef KOKKOS_ENABLE_THREADS
COSET_INSTANTIATE_PROPAGATE(Kokkos::Threads)
#endif

}  // namespace coset

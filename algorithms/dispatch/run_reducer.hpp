// Chooses the reduce-by-key for an execution space. A reducer is made from (arena, space, count), and has `run(job)`.
#pragma once

#include <coset/algorithms/portable/run_reduction.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/run_sweep.cuh>
#endif

#include <cstddef>

namespace coset::detail {

template <class Space, class Result>
struct RunReducer : portable::RunReduction<TeamsOn<Space>, Result> {
  RunReducer(Arena& arena, const Space& space, std::size_t count) : RunReducer::RunReduction(arena, {space}, count) {}
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Result>
struct RunReducer<Kokkos::Cuda, Result> : gpu::RunSweep<Result> {
  using gpu::RunSweep<Result>::RunSweep;
};
#endif

}  // namespace coset::detail

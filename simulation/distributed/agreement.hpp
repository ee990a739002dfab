// What the ranks of a run must have in common.
#pragma once

#include <coset/simulation/distributed/ranks.hpp>
#include <coset/simulation/engine/runs.hpp>
#include <coset/simulation/plan/run_plan.hpp>

#include <cstdint>

namespace coset::detail {

/// Throws std::invalid_argument, on all ranks, unless they were given the same run and the same kind of back end.
void check_same_run(const Backend& backend, const RunPlan& plan, std::span<const PauliSum> observables,
                    const PropagateOptions& options);

/// The budget of all ranks together. Without one in `options`, ranks that share a memory share what is free in it.
std::uint64_t total_budget(const Ranks& ranks, const Backend& backend, const PropagateOptions& options);

}  // namespace coset::detail

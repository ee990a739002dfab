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

/// Tells plans apart that may give different values. Rotations that are there only for their derivatives do not count.
std::uint64_t digest_of_plan(const RunPlan& plan);

}  // namespace coset::detail

// What tells one run from another. Checkpoint files hold these values, so the way they are made must not change.
#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/compile/run_plan.hpp>
#include <coset/simulation/run/backend.hpp>
#include <coset/simulation/run/checkpointer.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace coset::detail {

/// A hash of a sequence of words. Changing any one word changes it.
class Digest {
 public:
  void add(std::uint64_t word) {
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15;
    state_ ^= state_ >> 32;
  }

  std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 1;
};

/// A digest of the terms, which depends on their order.
std::string digest_of(const PauliSum& sum);

/// For each qubit of a plan, the circuit's qubit that it stands for, or -1 - k for the k-th hidden one.
std::vector<std::int64_t> qubit_names(const QubitNumbering& numbering);

/// The options and the digests of the inputs that a result depends on. Requires a plan that has kept its gates.
std::vector<RunTrait> traits_of(const RunPlan& plan, const PauliSum& observable, const PropagateOptions& options);

/// Throws std::invalid_argument, on all ranks, unless they were given the same run and the same kind of back end.
void check_same_run(const Backend& backend, const RunPlan& plan, std::span<const PauliSum> observables,
                    const PropagateOptions& options);

/// Tells plans apart that may give different values. Rotations that are there only for their derivatives do not count.
std::uint64_t digest_of_plan(const RunPlan& plan);

}  // namespace coset::detail

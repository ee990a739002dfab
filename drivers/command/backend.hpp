// All that the command needs from Kokkos, behind an interface that does not include it.
#pragma once

#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/gradient.hpp>
#include <coset/simulation/propagate.hpp>

#include <string>
#include <vector>

namespace coset::command {

/// The names of the back ends in this build, fastest first.
std::vector<std::string> built_backends();

/// Keeps Kokkos running. A process can have only one, and results must be destroyed before it.
class Backend {
 public:
  /// `name` is one of `built_backends()`. With `threads` of 0, OpenMP chooses.
  Backend(std::string name, int threads);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  /// Such as "openmp, 8 threads".
  std::string description() const;

  // The library's functions, on this back end.
  PropagateResult propagate(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) const;
  std::vector<std::vector<StepReport>> expectation_values(const Circuit& circuit,
                                                          const std::vector<PauliSum>& observables,
                                                          const PropagateOptions& options) const;
  GradientResult differentiate(const Circuit& circuit, const PauliSum& observable,
                               const PropagateOptions& options) const;
  std::vector<PauliSum> commuting_groups(const PauliSum& sum, Commutation commutation = Commutation::general) const;

 private:
  std::string name_;
};

}  // namespace coset::command

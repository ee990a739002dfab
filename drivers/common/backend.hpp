// All that the command and the Python package need from Kokkos, behind an interface that does not include it.
#pragma once

#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/echo.hpp>
#include <coset/simulation/gradient.hpp>
#include <coset/simulation/propagate.hpp>
#include <coset/simulation/sum_algebra.hpp>
#include <coset/simulation/surrogate.hpp>
#include <coset/simulation/sweep.hpp>

#include <complex>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace coset::drivers {

/// The names of the back ends in this build, fastest first.
std::vector<std::string> built_backends();

/// A square matrix in compressed rows, in host memory that something else owns.
struct HostMatrix {
  std::span<const std::size_t> starts;
  std::span<const int> columns;
  std::span<const std::complex<double>> values;
};

/// Starts Kokkos and ends it, unless it is running already. A process can start it only once, and results must be
/// destroyed before it ends.
class Backend {
 public:
  /// `name` is one of `built_backends()`. With `threads` of 0, OpenMP chooses.
  Backend(std::string name, int threads);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  /// Makes later calls run on another of `built_backends()`. The number of threads stays.
  void select(std::string name) { name_ = std::move(name); }

  /// The number of host threads.
  int threads() const;

  /// Such as "openmp, 8 threads".
  std::string description() const;

  // The library's functions, on this back end.
  PropagateResult propagate(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) const;
  std::vector<std::vector<StepReport>> expectation_values(const Circuit& circuit,
                                                          const std::vector<PauliSum>& observables,
                                                          const PropagateOptions& options) const;
  GradientResult differentiate(const Circuit& circuit, const PauliSum& observable,
                               const PropagateOptions& options) const;
  std::vector<std::vector<StepReport>> sweep(const Circuit& circuit, const std::vector<PauliSum>& observables,
                                             const SweepPoints& points, const PropagateOptions& options) const;
  EchoResult echo(const Circuit& circuit, const PauliSum& observable, const EchoOptions& options) const;
  Replayed replay(Surrogate& surrogate, std::span<const double> sets, bool with_gradients) const;
  Overlap value_with_uncertainty(Surrogate& surrogate, std::span<const double> values) const;
  std::vector<PauliSum> commuting_groups(const PauliSum& sum, Commutation commutation) const;
  PauliSum merge_terms(const PauliSum& sum) const;
  ComplexPauliSum merge_terms(const ComplexPauliSum& sum) const;
  ComplexPauliSum multiply(const ComplexPauliSum& left, const ComplexPauliSum& right) const;
  ComplexPauliSum commutator(const ComplexPauliSum& left, const ComplexPauliSum& right) const;
  double overlap(const PauliSum& left, const PauliSum& right) const;
  std::complex<double> overlap(const ComplexPauliSum& left, const ComplexPauliSum& right) const;
  SumNorms norms(const PauliSum& sum) const;
  SumNorms norms(const ComplexPauliSum& sum) const;

  /// The terms of all commuting groups as one sum. Throws MemoryBudgetExceeded, which names the sum by `source`, if
  /// finding them takes more than the budget.
  PauliSum in_group_order(const PauliSum& sum, std::optional<std::uint64_t> memory_budget,
                          const std::string& source) const;

  /// Calls `use` with the matrix of `sum`.
  void with_matrix(const ComplexPauliSum& sum, std::size_t qubits,
                   const std::function<void(const HostMatrix&)>& use) const;

 private:
  std::string name_;
  bool owns_kokkos_;
};

/// The terms that act on one number of qubits.
struct WeightClass {
  std::uint64_t weight = 0;
  std::uint64_t terms = 0;
  double norm = 0;     ///< the root of the sum of the squared coefficients
  double largest = 0;  ///< the coefficient of greatest magnitude; of two, the positive one
};

/// What `coset inspect` tells of a sum.
struct Summary {
  PauliSum largest;                   ///< by falling magnitude, and then in the sum's order
  std::vector<WeightClass> spectrum;  ///< by rising weight, without the weights that have no term

  std::uint64_t terms() const;
  /// Takes in the summary of terms that come later in the sum, and keeps up to `top`.
  void add(const Summary& later, std::size_t top);
};

/// Keeps up to `top` terms. Runs on the host, where the sum is. Kokkos must be running.
Summary summarize(const PauliSum& sum, std::size_t top);

}  // namespace coset::drivers

#pragma once

#include <coset/simulation/propagate.hpp>

#include <vector>

namespace coset {

/// The report of the last repeat, with those of all repeats and the derivatives of its value.
///
/// `seconds` and `peak_bytes` of the last repeat include the way back. `terms` may also count those that carry
/// only a derivative.
struct GradientResult : StepReport {
  std::vector<StepReport> steps;
  /// One entry for each angle of each built-in gate and rotation, in the order of the circuit with its definitions
  /// expanded, and summed over the repeats. Those of `options.prepare` come first.
  std::vector<double> gradient;
  /// One entry for each of Circuit::parameters(). Those of `options.prepare` come first.
  std::vector<double> parameter_gradient;
};

/// The value and its gradient, in reverse mode. docs/gradients.md says what truncation and noise do to it. The value is
/// that of `propagate`. Results are the same, bit for bit, on every space and thread count, and at every memory budget
/// that is enough. Copies of the sum may take up to half of the budget.
///
/// Throws as `propagate` does. Also throws std::invalid_argument for the options `dense_gates`, `max_terms`,
/// `raise_cutoff`, `checkpoint` and `on_sum`, and for Direction::schrodinger.
template <class Space>
GradientResult differentiate(const Space& space, const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options = {});

}  // namespace coset

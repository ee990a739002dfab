#pragma once

#include <coset/simulation/propagate.hpp>

namespace coset::detail {

/// A report whose `dropped_l1` is within this share of the observable's L1 norm keeps its bound, and gets no estimate.
inline constexpr double negligible_bound = 1e-9;

/// What is certain about the errors of a run's reports, without any other run.
class ErrorBounds {
 public:
  /// `overlap_strings` must outlive it.
  ErrorBounds(const PauliSum& observable, const PauliSum& overlap_strings);

  /// Gives a report and its overlaps the smaller of the strict bound and the range. `gain` is the most by which the
  /// circuit multiplies an operator's norm. It is 1 except in the Schrodinger direction, and may be infinite.
  void apply(StepReport& report, double gain = 1) const;

  /// The norms of the observable's coefficients, and the largest in magnitude, without that of the
  /// identity.
  double l1_norm() const { return l1_norm_; }
  double l2_norm() const { return l2_norm_; }
  double largest() const { return largest_; }
  /// The coefficient of the identity, which is the middle of the range.
  double centre() const { return centre_; }

 private:
  const PauliSum& overlap_strings_;
  double centre_ = 0;
  double largest_ = 0;
  double l1_norm_;
  double l2_norm_;
};

}  // namespace coset::detail

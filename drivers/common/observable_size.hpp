// The size of an observable, and how much of it truncation has left.
#pragma once

#include <coset/simulation/propagate.hpp>

namespace coset::drivers {

/// The norms of an observable, with equal strings summed and without the identity, which no gate spreads.
struct ObservableSize {
  explicit ObservableSize(const PauliSum& observable);

  /// The sum's norm, as a share of the one that it would have without truncation. That is `l2` unless there is noise.
  /// Noise hides how much truncation has taken, so the share is then the least that it can be.
  double norm_kept(const StepReport& report) const;

  /// Whether `dropped_l1` has reached `l1`, which bounds the value without any run.
  bool bound_says_nothing(const StepReport& report) const { return l1 > 0 && report.dropped_l1 >= l1; }

  double l1 = 0;
  double l2 = 0;
  double largest = 0;
  double identity = 0;  ///< the coefficient that the others leave out
};

}  // namespace coset::drivers

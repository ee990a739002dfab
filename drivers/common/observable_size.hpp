// The size of an observable, and how much of it truncation has left.
#pragma once

#include <coset/simulation/propagate.hpp>

namespace coset::drivers {

/// The norms of an observable, with equal strings summed and without the identity, which no gate spreads.
struct ObservableSize {
  explicit ObservableSize(const PauliSum& observable);

  /// The share of the norm that truncation has left, from 0 to 1. Under noise, it is a share of what is left and what
  /// was dropped together, since the rest of `l2` has gone to the noise.
  double norm_kept(const StepReport& report) const;

  /// Whether `dropped_l1` has reached `l1`, which bounds the value without any run.
  bool bound_says_nothing(const StepReport& report) const { return l1 > 0 && report.dropped_l1 >= l1; }

  double l1 = 0;
  double l2 = 0;
  double largest = 0;
};

}  // namespace coset::drivers

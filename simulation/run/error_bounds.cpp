#include <coset/simulation/run/error_bounds.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {

// An observable that an earlier run has truncated stands for one with more terms.
ErrorBounds::ErrorBounds(const PauliSum& observable, const PauliSum& overlap_strings)
    : overlap_strings_(overlap_strings), l1_norm_(observable.dropped_l1()), l2_norm_(observable.dropped_l2()) {
  const PauliSum merged = observable.simplified();
  for (std::size_t term = 0; term < merged.size(); ++term) {
    const double coefficient = merged.coefficient(term);
    if (merged.string(term).empty()) {
      centre_ = coefficient;
    } else {
      l1_norm_ += std::abs(coefficient);
      l2_norm_ = std::hypot(l2_norm_, coefficient);
      largest_ = std::max(largest_, std::abs(coefficient));
    }
  }
}

// No expectation value and no coefficient exceeds an operator's norm, which is at most the L1 norm of its terms.
void ErrorBounds::apply(StepReport& report, double gain) const {
  const double centre = gain == 1 ? centre_ : 0;
  const double radius = gain == 1 ? l1_norm_ : gain * (l1_norm_ + std::abs(centre_));
  const auto take_smaller = [](auto& number, double bound, double range) {
    number.uncertainty = range < bound ? range : bound;
    number.uncertainty_kind = range < bound ? UncertaintyKind::range : UncertaintyKind::bound;
  };
  take_smaller(report, report.dropped_l1 + std::abs(report.mended), radius + std::abs(report.value - centre));
  for (std::size_t term = 0; term < report.overlaps.size(); ++term) {
    Overlap& overlap = report.overlaps[term];
    const double factor = overlap_strings_.coefficient(term);
    const double middle = overlap_strings_.string(term).empty() ? factor * centre : 0;
    take_smaller(overlap, std::abs(factor) * report.dropped_l1,
                 std::abs(factor) * radius + std::abs(overlap.value - middle));
  }
}

}  // namespace coset::detail

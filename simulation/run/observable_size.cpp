#include <coset/simulation/run/observable_size.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {

ObservableSize::ObservableSize(const PauliSum& observable) : l2(observable.dropped_l2()) {
  const PauliSum merged = observable.simplified();
  for (std::size_t term = 0; term < merged.size(); ++term) {
    if (merged.string(term).empty()) {
      identity = merged.coefficient(term);
      continue;
    }
    const double magnitude = std::abs(merged.coefficient(term));
    present_l1 += magnitude;
    l2 = std::hypot(l2, magnitude);
    largest = std::max(largest, magnitude);
  }
  l1 = present_l1 + observable.dropped_l1();
}

// No expectation value and no coefficient exceeds an operator's norm, which is at most the L1 norm of its terms.
void ObservableSize::bound_errors(StepReport& report, const PauliSum& overlap_strings, double gain) const {
  const double centre = gain == 1 ? identity : 0;
  const double radius = gain == 1 ? l1 : gain * (l1 + std::abs(identity));
  const auto take_smaller = [](auto& number, double bound, double range) {
    number.uncertainty = range < bound ? range : bound;
    number.uncertainty_kind = range < bound ? UncertaintyKind::range : UncertaintyKind::bound;
  };
  take_smaller(report, report.dropped_l1 + std::abs(report.mended), radius + std::abs(report.value - centre));
  for (std::size_t term = 0; term < report.overlaps.size(); ++term) {
    Overlap& overlap = report.overlaps[term];
    const double factor = overlap_strings.coefficient(term);
    const double middle = overlap_strings.string(term).empty() ? factor * centre : 0;
    take_smaller(overlap, std::abs(factor) * report.dropped_l1,
                 std::abs(factor) * radius + std::abs(overlap.value - middle));
  }
}

double ObservableSize::norm_kept(const StepReport& report) const {
  if (report.dropped_l2 == 0) return 1;
  if (const double left = report.norm_left; !std::isnan(left)) {
    // Dropping a term can leave another to the noise that it would have cancelled, so `dropped_l2` understates the
    // loss. It counts only where damping has raised the norm over `l2`.
    const double untruncated = std::min(l2, left + report.dropped_l1);
    return left / std::max(untruncated, std::hypot(left, report.dropped_l2));
  }
  const double lost = report.dropped_l2 < l2 ? report.dropped_l2 / l2 : 1;
  return std::sqrt(1 - (lost * lost));
}

}  // namespace coset::detail

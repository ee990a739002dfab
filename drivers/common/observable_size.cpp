#include "observable_size.hpp"

#include <algorithm>
#include <cmath>

namespace coset::drivers {

ObservableSize::ObservableSize(const PauliSum& observable) : l2(observable.dropped_l2()) {
  const PauliSum merged = observable.simplified();
  for (std::size_t term = 0; term < merged.size(); ++term) {
    if (merged.string(term).empty()) {
      identity = merged.coefficient(term);
      continue;
    }
    const double magnitude = std::abs(merged.coefficient(term));
    l1 += magnitude;
    l2 = std::hypot(l2, magnitude);
    largest = std::max(largest, magnitude);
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

}  // namespace coset::drivers

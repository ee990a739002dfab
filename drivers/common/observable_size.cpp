#include "observable_size.hpp"

#include <algorithm>
#include <cmath>

namespace coset::drivers {

ObservableSize::ObservableSize(const PauliSum& observable) : l2(observable.dropped_l2()) {
  const PauliSum merged = observable.simplified();
  for (std::size_t term = 0; term < merged.size(); ++term) {
    if (merged.string(term).empty()) continue;
    const double magnitude = std::abs(merged.coefficient(term));
    l1 += magnitude;
    l2 = std::hypot(l2, magnitude);
    largest = std::max(largest, magnitude);
  }
}

double ObservableSize::norm_kept(const StepReport& report) const {
  if (report.dropped_l2 == 0) return 1;
  if (!std::isnan(report.norm_left)) return report.norm_left / std::hypot(report.norm_left, report.dropped_l2);
  const double lost = report.dropped_l2 < l2 ? report.dropped_l2 / l2 : 1;
  return std::sqrt(1 - (lost * lost));
}

}  // namespace coset::drivers

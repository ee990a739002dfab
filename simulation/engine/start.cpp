#include <coset/simulation/engine/start.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {
namespace {

/// A power of two that brings `bound` under 1.
double scale_for(double bound) {
  int exponent = 0;
  std::frexp(bound, &exponent);
  return std::ldexp(1.0, -std::max(exponent, -1000));
}

double to_double(FixedPoint sum) {
  return std::ldexp(std::ldexp(static_cast<double>(sum.high), 64) + static_cast<double>(sum.low),
                    -FixedPoint::fraction_bits);
}

}  // namespace

Start::Start(const PauliSum& observable, const PropagateOptions& options) {
  const PauliSum merged = observable.simplified();
  for (std::size_t term = 0; term < merged.size(); ++term) norm = std::hypot(norm, merged.coefficient(term));

  // No coefficient can exceed the norm. Twice the norm leaves room for rounding.
  truncation.cutoff = options.cutoff;
  truncation.small_scale = scale_for(std::min(options.cutoff, 2 * norm));
  truncation.heavy_scale = scale_for(2 * norm);
  if (options.max_weight && *options.max_weight < static_cast<std::size_t>(Truncation::no_weight_limit)) {
    truncation.max_weight = static_cast<int>(*options.max_weight);
  }

  for (std::size_t term = 0; term < merged.size(); ++term) {
    NormTally small;
    NormTally heavy;
    const double coefficient = truncation.cut(merged.coefficient(term), small);
    const auto weight = static_cast<int>(merged.string(term).size());
    if (!is_gone(coefficient) && !truncation.drops_for_weight(weight, coefficient, heavy))
      terms.add(merged.string(term), coefficient);
    dropped += {small.sums(), heavy.sums()};
  }
}

void Start::report_dropped(Dropped later, StepReport& report) const {
  const auto [small, heavy] = later += dropped;
  report.dropped_l1 =
      to_double(small.magnitudes) / truncation.small_scale + to_double(heavy.magnitudes) / truncation.heavy_scale;
  report.dropped_l2 = std::hypot(std::sqrt(to_double(small.squares)) / truncation.small_scale,
                                 std::sqrt(to_double(heavy.squares)) / truncation.heavy_scale);
}

}  // namespace coset::detail

#pragma once

#include <coset/simulation/engine/arithmetic.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {

/// A power of two that brings `bound` under 1.
inline double scale_for(double bound) {
  int exponent = 0;
  std::frexp(bound, &exponent);
  return std::ldexp(1.0, -std::max(exponent, -1000));
}

/// The norms of what was dropped. They round, so they take in tallies only at points that the circuit fixes.
struct DroppedNorms {
  double l1 = 0;
  double l2 = 0;

  DroppedNorms& add(const NormSums& sums, double scale) {
    const auto to_double = [](FixedPoint sum) {
      return std::ldexp(std::ldexp(static_cast<double>(sum.high), 64) + static_cast<double>(sum.low),
                        -FixedPoint::fraction_bits);
    };
    l1 += to_double(sums.magnitudes) / scale;
    l2 = std::hypot(l2, std::sqrt(to_double(sums.squares)) / scale);
    return *this;
  }

  DroppedNorms& add(const Dropped& dropped, const Truncation& truncation) {
    return add(dropped.small, truncation.small_scale).add(dropped.heavy, truncation.heavy_scale);
  }
};

}  // namespace coset::detail

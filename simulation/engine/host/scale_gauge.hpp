#pragma once

#include <coset/simulation/engine/host/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// Learns TermStore::component_scale from the passes so far.
///
/// Where a sum hardly grows, as under many rotations by small angles, classes stay small in windows whose components
/// are large. Such windows save passes, for as long as the largest bin fits in cache and leaves no thread idle.
class ScaleGauge {
 public:
  struct Pass {
    std::size_t largest_component;
    double growth;
    std::uint64_t largest_bin;
    std::uint64_t bin_limit;  ///< the most entries that a bin should have had
    bool handed_back;
  };

  double scale() const { return scale_; }

  void learn(const Pass& pass) {
    const double lower = std::max(host_tuning::least_component_scale, scale_ / step);
    if (pass.handed_back) {
      if (lower < scale_) most_ = lower;
      scale_ = lower;
    } else if (pass.largest_bin > pass.bin_limit) {
      scale_ = lower;
    } else if (pass.growth < host_tuning::most_steady_growth && 2 * pass.largest_bin < pass.bin_limit &&
               2 * static_cast<double>(pass.largest_component) >= scale_) {
      scale_ = std::min(most_, scale_ * step);
    }
  }

 private:
  static constexpr double step = 1.25;

  double scale_ = host_tuning::least_component_scale;
  double most_ = host_tuning::most_component_scale;
};

}  // namespace coset::detail

#pragma once

#include <coset/simulation/store/host/tuning.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace coset::detail {

/// The order in which the bins of a pass are taken, and whether each is still worth trying.
class BinQueue {
 public:
  /// Bins that are large enough to keep one worker busy after the others have finished go first.
  BinQueue(const std::vector<std::uint64_t>& sizes, int workers) : bins_(sizes.size()) {
    std::iota(bins_.begin(), bins_.end(), 0);
    if (workers == 1) return;
    const std::uint64_t total = std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
    const std::uint64_t large = total / host_tuning::large_bins_per_thread / workers;
    const auto rest = std::partition(bins_.begin(), bins_.end(), [&](std::size_t bin) { return sizes[bin] > large; });
    std::sort(bins_.begin(), rest, [&](std::size_t a, std::size_t b) { return sizes[a] > sizes[b]; });
    large_bins_ = rest - bins_.begin();
  }

  std::size_t bin_at(std::size_t place) const { return bins_[place]; }

  /// A bin that overflows has cost far more than one that fits, so once many do, others like them are not tried.
  bool is_hopeless(std::size_t place) const {
    const Record& record = records_[kind(place)];
    return record.overflowed > host_tuning::least_overflows_to_give_up + record.fitted / 4;
  }

  void note(std::size_t place, bool fits) {
    ++(fits ? records_[kind(place)].fitted : records_[kind(place)].overflowed);
  }

 private:
  struct Record {
    std::atomic<std::size_t> fitted = 0;
    std::atomic<std::size_t> overflowed = 0;
  };

  std::size_t kind(std::size_t place) const { return place < large_bins_ ? 0 : 1; }

  std::vector<std::size_t> bins_;
  std::size_t large_bins_ = 0;
  Record records_[2];
};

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

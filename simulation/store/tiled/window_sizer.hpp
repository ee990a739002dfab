#pragma once

#include <cstddef>

namespace coset::detail {

/// Sizes windows from what earlier passes saw. Long ones are cheaper for each gate, until classes outgrow their room
/// and the work is done again.
class WindowSizer {
 public:
  WindowSizer();

  /// Takes in the share of the whole sum that a window handed back.
  void observe(std::size_t largest_component, double share);

  double component_scale() const { return component_scale_; }

 private:
  double component_scale_;
};

}  // namespace coset::detail

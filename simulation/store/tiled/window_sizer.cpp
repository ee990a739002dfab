#include <coset/simulation/store/tiled/tuning.hpp>
#include <coset/simulation/store/tiled/window_sizer.hpp>

#include <algorithm>

namespace coset::detail {

WindowSizer::WindowSizer() : component_scale_(tiled_tuning::most_component_scale) {}

void WindowSizer::observe(std::size_t largest_component, double share) {
  // A window far under the scale was not shaped by it, and says nothing about it.
  if (3 * static_cast<double>(largest_component) < component_scale_) return;
  const double factor = std::clamp(1 + 2 * (tiled_tuning::tolerated_hand_back - share), 0.7, 1.2);
  component_scale_ =
      std::clamp(component_scale_ * factor, tiled_tuning::least_component_scale, tiled_tuning::most_component_scale);
}

}  // namespace coset::detail

#include <coset/simulation/engine/tiled/tile_sizer.hpp>
#include <coset/simulation/engine/tiled/tuning.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

/// The factor by which to change a size, given the share of the work that it spoiled.
double steer(double share, double tolerated) { return std::clamp(1 + 2 * (tolerated - share), 0.7, 1.2); }

}  // namespace

TileSizer::TileSizer(std::size_t room)
    : room_(room == 0 ? TileShape::most_room : std::clamp<std::size_t>(room, 8, TileShape::most_room)),
      component_scale_(tiled_tuning::most_component_scale) {}

TileShape TileSizer::shape(std::size_t depth, std::size_t growth, const TileNeeds& needs, std::size_t bytes) {
  if (depth >= fills_.size()) fills_.resize(depth + 1, tiled_tuning::most_fill);
  // Where the window cannot be halved, a tile and its last group surely fit, whatever they grow to.
  const double fill = growth != 0 ? 0.5 / static_cast<double>(growth) : fills_[depth];
  const double fits = static_cast<double>(bytes - needs.fixed_bytes - needs.bytes_per_group) /
                      (static_cast<double>(needs.bytes_per_entry) + fill * static_cast<double>(needs.bytes_per_group));
  const double room = std::min(fits, static_cast<double>(std::max(room_, 2 * growth)));
  const double rows = std::max(1.0, fill * room);
  const double group = growth != 0 ? std::max(rows, static_cast<double>(growth))
                                   : std::clamp(tiled_tuning::largest_group * rows, 2.0, room - rows);
  return {static_cast<std::uint32_t>(rows), static_cast<std::uint32_t>(group), static_cast<std::uint32_t>(room)};
}

void TileSizer::observe_overflow(std::size_t depth, double share) {
  fills_[depth] = std::clamp(fills_[depth] * steer(share, tiled_tuning::tolerated_overflow), tiled_tuning::least_fill,
                             tiled_tuning::most_fill);
}

void TileSizer::observe_window(std::size_t largest_component, double share) {
  // A window far under the scale was not shaped by it, and says nothing about it.
  if (3 * static_cast<double>(largest_component) < component_scale_) return;
  component_scale_ = std::clamp(component_scale_ * steer(share, tiled_tuning::tolerated_hand_back),
                                tiled_tuning::least_component_scale, tiled_tuning::most_component_scale);
}

}  // namespace coset::detail

#pragma once

#include <coset/simulation/engine/tiled/tile_memory.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// Sizes tiles and windows from what earlier passes saw. Full tiles and long windows are cheaper for each term, until
/// classes outgrow their room and the work is done again.
///
/// A pass is at depth 0 if it acts on the whole sum, and one deeper for each time that its terms were handed back.
class TileSizer {
 public:
  /// If `room` is not 0, it is the most entries that a tile may have.
  explicit TileSizer(std::size_t room);

  /// The shape of a tile that fits in `bytes`. `growth` is Window::growth_if_indivisible.
  TileShape shape(std::size_t depth, std::size_t growth, const TileNeeds& needs, std::size_t bytes);

  /// Takes in the share of a pass's rows that were in tiles that overflowed.
  void observe_overflow(std::size_t depth, double share);

  /// Takes in the share of the whole sum that a window handed back.
  void observe_window(std::size_t largest_component, double share);

  double component_scale() const { return component_scale_; }

 private:
  std::size_t room_;
  std::vector<double> fills_;  // by depth: a tile's rows, as a share of its room
  double component_scale_;
};

}  // namespace coset::detail

#pragma once

#include <coset/simulation/store/tiled/portable_kernels.hpp>
#include <coset/simulation/store/tiled/tuning.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/simulation/store/tiled/cuda/tile_kernels.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <vector>

namespace coset::detail {

/// A space's own forms of the hot kernels. A space has none unless it has a specialization below.
template <class Space>
struct SpecializedKernels {
  static std::vector<Tier> tiers(const Space& /*space*/) { return {}; }
  static void hash_classes(const Space& /*space*/, const TilePass& /*pass*/) {}
  static void run_tiles(const Space& /*space*/, const TilePass& /*pass*/, Tier /*tier*/) {}
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct SpecializedKernels<Kokkos::Cuda> {
  static std::vector<Tier> tiers(const Kokkos::Cuda& space) {
    const gpu::CurrentDevice device(space.cuda_device());
    return gpu::tile_tiers();
  }
  static void hash_classes(const Kokkos::Cuda& space, const TilePass& pass) {
    const gpu::CurrentDevice device(space.cuda_device());
    gpu::hash_classes(space.cuda_stream(), pass);
  }
  static void run_tiles(const Kokkos::Cuda& space, const TilePass& pass, Tier tier) {
    const gpu::CurrentDevice device(space.cuda_device());
    gpu::run_tiles(space.cuda_stream(), pass, tier);
  }
};
#endif

/// Chooses between the forms of the hot kernels, sizes their tiles, and launches them.
template <class Space>
class PassKernels {
 public:
  struct Plan {
    bool is_portable;
    std::vector<Tier> tiers;
    std::vector<TileShape> shapes = {};  ///< for each tier
    std::size_t extents = 0;             ///< that TilePass::crossing must have room for
  };

  /// If `room` is not 0, it is the most entries that a tile may have.
  PassKernels(const Space& space, bool portable, std::size_t room)
      : space_(space),
        special_tiers_(portable ? std::vector<Tier>() : Special::tiers(space)),
        most_room_(static_cast<std::uint32_t>(room == 0 ? TileShape::most_room
                                                        : std::min<std::size_t>(room, TileShape::most_room))),
        is_overridden_(room != 0) {}

  /// Also cuts `pass` into chunks. `growth` is Window::growth_if_indivisible.
  Plan plan(TilePass& pass, std::size_t growth) const {
    // Keys that are too wide for shared memory go to the portable form's global scratch.
    const bool is_portable =
        special_tiers_.empty() || TileShape::room_in(pass.tables, special_tiers_[0].tile_bytes) < least_room;
    Plan plan{is_portable, is_portable ? Portable::tiers(space_) : special_tiers_};
    for (std::size_t tier = 0; tier < plan.tiers.size(); ++tier) {
      const std::uint32_t fits = std::max(least_room, TileShape::room_in(pass.tables, plan.tiers[tier].tile_bytes));
      const std::uint32_t allowed = is_overridden_ ? most_room_ >> (plan.tiers.size() - 1 - tier) : most_room_;
      // Where the window cannot be halved, a class surely fits.
      plan.shapes.emplace_back(pass.tables,
                               std::max({std::min(fits, allowed), 2 * static_cast<std::uint32_t>(growth), 4U}));
    }

    const double room = plan.shapes[0].room;
    const double even_share = pass.rows / static_cast<double>(tiled_tuning::chunks_per_team * plan.tiers[0].teams);
    pass.chunk_rows = static_cast<std::uint32_t>(
        std::clamp(even_share, std::max(32.0, tiled_tuning::least_chunk * room), tiled_tuning::most_chunk * room));
    pass.largest_group = plan.shapes.back().largest_group;
    pass.most_passed_on = pass.rows / rows_per_passed_on_group + 16;
    plan.extents = pass.chunks() + 1 + (plan.tiers.size() - 1) * pass.most_passed_on;
    return plan;
  }

  void hash_classes(const TilePass& pass) const {
    (special_tiers_.empty() ? Portable::hash_classes : Special::hash_classes)(space_, pass);
  }

  void run_tiles(TilePass pass, const Plan& plan) const {
    Portable::find_crossing_groups(space_, pass);
    Extent* list = pass.crossing + pass.chunks() + 1;
    for (std::size_t tier = 0; tier < plan.tiers.size(); ++tier, list += pass.most_passed_on) {
      pass.tier = static_cast<int>(tier);
      pass.shape = plan.shapes[tier];
      pass.taken_over = std::exchange(pass.passed_on, tier + 1 < plan.tiers.size() ? list : nullptr);
      Tier teams = plan.tiers[tier];
      teams.teams = std::min(teams.teams, tier == 0 ? pass.chunks() : pass.most_passed_on);
      (plan.is_portable ? Portable::run_tiles : Special::run_tiles)(space_, pass, teams);
    }
  }

 private:
  using Portable = PortableKernels<Space>;
  using Special = SpecializedKernels<Space>;

  static constexpr std::uint32_t least_room = 64;
  /// If more groups than this allows are passed on, the rest are handed back.
  static constexpr std::uint32_t rows_per_passed_on_group = 128;

  Space space_;
  std::vector<Tier> special_tiers_;
  std::uint32_t most_room_;
  bool is_overridden_;
};

}  // namespace coset::detail

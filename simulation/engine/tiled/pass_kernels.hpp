#pragma once

#include <coset/simulation/engine/tiled/portable_kernels.hpp>
#include <coset/simulation/engine/tiled/tuning.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/current_device.hpp>
#include <coset/simulation/engine/tiled/cuda/tile_kernels.hpp>
#endif

#include <cstddef>

namespace coset::detail {

/// The two hot kernels of one pass, in their portable form unless the space has a specialization below.
template <class Space>
class PassKernels {
 public:
  PassKernels(const Space& space, RowShape format, TileSize /*size*/, bool /*portable*/)
      : space_(space), format_(format) {}

  std::size_t tile_bytes() const { return PortableKernels<Space>::tile_bytes(format_); }
  void hash_classes(const TilePass& pass) const { PortableKernels<Space>::hash_classes(space_, pass); }
  void run_tiles(const TilePass& pass) const { PortableKernels<Space>::run_tiles(space_, pass); }

 private:
  Space space_;
  RowShape format_;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class PassKernels<Kokkos::Cuda> {
 public:
  PassKernels(const Kokkos::Cuda& space, RowShape format, TileSize size, bool portable)
      : space_(space),
        device_(space.cuda_device()),
        block_(gpu::tile_block(size == TileSize::small ? tiled_tuning::small_blocks : tiled_tuning::large_blocks)),
        portable_bytes_(Portable::tile_bytes(format)),
        // Keys that are too wide for shared memory go to the portable form's global scratch.
        portable_(portable || Portable::least_tile_bytes(format) > block_.tile_bytes) {}

  std::size_t tile_bytes() const { return portable_ ? portable_bytes_ : block_.tile_bytes; }

  void hash_classes(const TilePass& pass) const {
    if (portable_) return Portable::hash_classes(space_, pass);
    gpu::hash_classes(space_.cuda_stream(), pass);
  }

  void run_tiles(const TilePass& pass) const {
    if (portable_) return Portable::run_tiles(space_, pass);
    gpu::run_tiles(space_.cuda_stream(), pass, block_);
  }

 private:
  using Portable = PortableKernels<Kokkos::Cuda>;

  Kokkos::Cuda space_;
  gpu::CurrentDevice device_;
  gpu::TileBlock block_;
  std::size_t portable_bytes_;
  bool portable_;
};
#endif

}  // namespace coset::detail

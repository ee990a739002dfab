// The CUDA specializations of the two kernels that a pass spends its time in. They are compiled for each key width,
// keep a tile in as much shared memory as pays, and vote with the barrier.
#pragma once

#include <coset/simulation/engine/tiled/tile_pass.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>

namespace coset::detail::gpu {

struct TileBlock {
  int threads;
  std::size_t tile_bytes;  ///< of shared memory, for the TileMemory
};

/// The largest block of which `blocks` fit on one multiprocessor of the current device.
TileBlock tile_block(int blocks);

void hash_classes(cudaStream_t stream, const TilePass& pass);
void run_tiles(cudaStream_t stream, const TilePass& pass, TileBlock block);

}  // namespace coset::detail::gpu

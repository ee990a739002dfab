// The CUDA specializations of the kernels that a pass spends its time in. They are compiled for each key width, and
// keep tiles and tables in as much shared memory as pays.
#pragma once

#include <coset/simulation/store/tiled/tile_pass.hpp>

#include <cuda_runtime_api.h>

#include <vector>

namespace coset::detail::gpu {

/// The tiers of the current device.
std::vector<Tier> tile_tiers();

void hash_classes(cudaStream_t stream, const TilePass& pass);
void run_tiles(cudaStream_t stream, const TilePass& pass, Tier tier);

}  // namespace coset::detail::gpu

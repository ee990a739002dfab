// The CUDA specialization of premerge. Sixteen lanes share a class, one for each key that it can reach.
#pragma once

#include <coset/simulation/distributed/export/emission.hpp>

#include <cuda_runtime_api.h>

namespace coset::detail::gpu {

/// Emits the same rows as emit_merged does for all sources, in another order.
void premerge(cudaStream_t stream, const EmissionJob& job);

}  // namespace coset::detail::gpu

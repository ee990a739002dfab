#include <coset/algorithms/cuda/block.cuh>
#include <coset/algorithms/cuda/check.hpp>
#include <coset/simulation/engine/tiled/cuda/tile_kernels.hpp>
#include <coset/simulation/engine/tiled/grouping.hpp>
#include <coset/simulation/engine/tiled/tile.hpp>
#include <coset/simulation/engine/tiled/tuning.hpp>

namespace coset::detail::gpu {
namespace {

constexpr int hash_threads = 256;
/// With 64 registers each, this many threads fill a multiprocessor.
constexpr int resident_threads = 1024;

struct BlockOps {
  using Wide = unsigned long long;
  static __device__ Wide* wide(std::uint64_t* at) { return reinterpret_cast<Wide*>(at); }

  static __device__ std::uint32_t add(std::uint32_t* to, std::uint32_t amount) { return atomicAdd(to, amount); }
  static __device__ std::uint64_t add(std::uint64_t* to, std::uint64_t amount) { return atomicAdd(wide(to), amount); }
  static __device__ void bit_or(std::uint32_t* to, std::uint32_t bits) { atomicOr(to, bits); }
  static __device__ void bit_or(std::uint64_t* to, std::uint64_t bits) { atomicOr(wide(to), bits); }
  static __device__ void max(std::uint64_t* to, std::uint64_t value) { atomicMax(wide(to), value); }
  static __device__ bool exchange_if(std::uint32_t* at, std::uint32_t expected, std::uint32_t value) {
    return atomicCAS(at, expected, value) == expected;
  }
  static __device__ bool any(const CudaBlock<>&, void*, bool flag) { return __syncthreads_or(flag) != 0; }
};

template <class Format, bool HasChannels>
using BlockRunner = TileRunner<CudaBlock<>, BlockOps, Format, HasChannels>;
constexpr std::size_t scratch_bytes = BlockRunner<RowFormat<double, 0>, false>::scratch_bytes(resident_threads);

template <class Format, bool HasChannels>
__global__ __launch_bounds__(hash_threads) void hash_classes_kernel(const __grid_constant__ TilePass pass) {
  const std::uint64_t index = std::uint64_t{blockIdx.x} * hash_threads + threadIdx.x;
  if (index < pass.rows)
    hash_class<HasChannels>(pass, Format(pass.tables.key_words), static_cast<std::uint32_t>(index));
}

template <class Format, bool HasChannels>
__global__ __launch_bounds__(resident_threads, 1) void run_tiles_kernel(const __grid_constant__ TilePass pass) {
  extern __shared__ Word memory[];
  __shared__ Word scratch[scratch_bytes / sizeof(Word)];
  const CudaBlock<> block;
  BlockRunner<Format, HasChannels>(block, scratch, memory, pass).run(blockIdx.x);
}

/// Calls `launch(format, has_channels)` with the types of the kernels for a pass.
template <class Launch>
void with_kernel_types(const TileTables& tables, Launch&& launch) {
  if (tables.has_channels() && tables.shape.differentiates()) {
    return launch(RowFormat<Differential, 0>(tables.key_words), std::true_type());
  }
  if (tables.has_channels()) {
    return with_row_format<double>(tables.key_words, [&](auto format) { launch(format, std::true_type()); });
  }
  with_coefficient(tables.shape, [&]<class Coefficient>(Coefficient) {
    with_row_format<Coefficient>(tables.key_words, [&](auto format) { launch(format, std::false_type()); });
  });
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "coset::propagate");
  check(cudaDeviceGetAttribute(&value, attribute, device), "coset::propagate");
  return value;
}

}  // namespace

TileBlock tile_block(int blocks) {
  const auto total = static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) *
                                              tiled_tuning::shared_memory_share);
  const auto reserved =
      static_cast<std::size_t>(device_attribute(cudaDevAttrReservedSharedMemoryPerBlock)) + scratch_bytes;
  return {resident_threads / blocks / 32 * 32, total / blocks - reserved};
}

void hash_classes(cudaStream_t stream, const TilePass& pass) {
  with_kernel_types(pass.tables, [&]<class Format, class HasChannels>(Format, HasChannels) {
    const auto blocks = divide_up<std::uint32_t>(pass.rows, hash_threads);
    hash_classes_kernel<Format, HasChannels::value><<<blocks, hash_threads, 0, stream>>>(pass);
  });
  check(cudaGetLastError(), "coset::propagate");
}

void run_tiles(cudaStream_t stream, const TilePass& pass, TileBlock block) {
  with_kernel_types(pass.tables, [&]<class Format, class HasChannels>(Format, HasChannels) {
    const auto kernel = run_tiles_kernel<Format, HasChannels::value>;
    const std::size_t bytes = TileNeeds(pass.tables).bytes(pass.shape);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)),
          "coset::propagate");
    kernel<<<pass.tiles(), block.threads, bytes, stream>>>(pass);
  });
  check(cudaGetLastError(), "coset::propagate");
}

}  // namespace coset::detail::gpu

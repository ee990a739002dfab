#include <coset/algorithms/cuda/block.cuh>
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/simulation/store/tiled/cuda/tile_kernels.hpp>
#include <coset/simulation/store/tiled/grouping.hpp>
#include <coset/simulation/store/tiled/tile_runner.hpp>
#include <coset/simulation/store/tiled/tuning.hpp>

#include <algorithm>

namespace coset::detail::gpu {
namespace {

constexpr int hash_threads = 512;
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
  static __device__ std::uint32_t exchange(std::uint32_t* at, std::uint32_t value) { return atomicExch(at, value); }
  static __device__ std::uint32_t count(const CudaBlock<>&, void*, bool flag) { return __syncthreads_count(flag); }
  static __device__ void add_up(std::uint32_t* to, std::uint32_t amount) {
#if __CUDA_ARCH__ >= 800
    amount = __reduce_add_sync(~0U, amount);
    if (threadIdx.x % 32 != 0) return;
#endif
    if (amount != 0) atomicAdd(to, amount);
  }

  /// Leaves the tables in the L1 cache.
  static __device__ Word load_once(const Word* at) {
    Word word = 0;
    asm volatile("ld.global.L1::evict_first.u64 %0, [%1];" : "=l"(word) : "l"(at));
    return word;
  }
};

constexpr std::size_t scratch_bytes = tile_scratch_bytes<CudaBlock<>>(resident_threads);

__host__ __device__ std::size_t bytes_of(const ClassTables& tables) {
  return (tables.end - tables.columns) * sizeof(GateQuad);
}

/// Lanes look up different rows of the tables, which shared memory serves faster than the L1 cache.
template <int Quads, bool HasChannels, bool CopiesTables>
__global__ __launch_bounds__(hash_threads) void hash_classes_kernel(const __grid_constant__ TilePass pass) {
  extern __shared__ GateQuad copy[];
  ClassTables tables = pass.tables.classes;
  if constexpr (CopiesTables) {
    const GateQuad* const first = tables.columns;
    for (auto i = static_cast<std::ptrdiff_t>(threadIdx.x); i < tables.end - first; i += hash_threads)
      copy[i] = first[i];
    const auto move = [&]<class T>(T*& table) {
      table = reinterpret_cast<T*>(copy + static_cast<int>(reinterpret_cast<const GateQuad*>(table) - first));
    };
    move(tables.columns), move(tables.movers), move(tables.members), move(tables.bit_hashes);
    move(tables.read), move(tables.moved), move(tables.tangled);
    __syncthreads();
  }
  const std::uint64_t stride = std::uint64_t{gridDim.x} * hash_threads;
  for (std::uint64_t index = blockIdx.x * hash_threads + threadIdx.x; index < pass.rows; index += stride) {
    hash_class<Quads, HasChannels>(pass, tables, static_cast<std::uint32_t>(index));
  }
}

template <class Format, TileKind Kind>
__global__ __launch_bounds__(resident_threads, 1) void run_tiles_kernel(const __grid_constant__ TilePass pass) {
  extern __shared__ TileTurn memory[];
  __shared__ Word scratch[scratch_bytes / sizeof(Word)];
  const CudaBlock<> block;
  TileRunner<CudaBlock<>, BlockOps, Format, Kind>(block, scratch, memory, pass).run(blockIdx.x, gridDim.x);
}

template <TileKind Kind>
constexpr std::integral_constant<TileKind, Kind> kind;

/// Calls `launch(format, kind)` with the types of the kernel for a pass.
template <class Launch>
void with_kernel_types(const TilePass& pass, Launch&& launch) {
  const TileTables& tables = pass.tables;
  const int words = tables.key_words;
  const bool is_plain = !tables.has_channels() && !pass.rule.tests_strings();
  if (tables.is_guided) {
    if (!is_plain) return launch(RowFormat<double, 0>(words), kind<TileKind::any>);
    return with_row_format<double>(words, [&](auto format) { launch(format, kind<TileKind::guided>); });
  }
  if (is_plain) {
    return with_coefficient(tables.shape, [&]<class Coefficient>(Coefficient) {
      with_row_format<Coefficient>(words, [&](auto format) { launch(format, kind<TileKind::plain>); });
    });
  }
  if (tables.shape.differentiates()) return launch(RowFormat<Differential, 0>(words), kind<TileKind::unguided>);
  with_row_format<double>(words, [&](auto format) { launch(format, kind<TileKind::unguided>); });
}

template <int Quads, bool HasChannels>
void launch_hashing(cudaStream_t stream, const TilePass& pass) {
  constexpr std::size_t most_copied_bytes = 48 << 10;
  const std::size_t bytes = bytes_of(pass.tables.classes);
  const auto blocks = std::min<std::uint32_t>(divide_up<std::uint32_t>(pass.rows, hash_threads),
                                              12 * device_attribute(cudaDevAttrMultiProcessorCount));
  if (bytes <= most_copied_bytes) {
    hash_classes_kernel<Quads, HasChannels, true><<<blocks, hash_threads, bytes, stream>>>(pass);
  } else {
    hash_classes_kernel<Quads, HasChannels, false><<<blocks, hash_threads, 0, stream>>>(pass);
  }
}

}  // namespace

std::vector<Tier> tile_tiers() {
  const auto total = static_cast<std::size_t>(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) *
                                              tiled_tuning::shared_memory_share);
  const auto reserved =
      static_cast<std::size_t>(device_attribute(cudaDevAttrReservedSharedMemoryPerBlock)) + scratch_bytes;
  const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  std::vector<Tier> tiers;
  for (const int blocks : tiled_tuning::tier_blocks) {
    tiers.push_back({total / blocks - reserved, resident_threads / blocks / 32 * 32,
                     static_cast<std::uint32_t>(blocks * multiprocessors)});
  }
  return tiers;
}

void hash_classes(cudaStream_t stream, const TilePass& pass) {
  if (pass.tables.quads == 1) {
    (pass.tables.has_channels() ? launch_hashing<1, true> : launch_hashing<1, false>)(stream, pass);
  } else if (pass.tables.has_channels()) {
    launch_hashing<most_gate_quads, true>(stream, pass);
  } else {
    (pass.tables.quads == 2 ? launch_hashing<2, false> : launch_hashing<most_gate_quads, false>)(stream, pass);
  }
  check(cudaGetLastError(), "coset::propagate");
}

void run_tiles(cudaStream_t stream, const TilePass& pass, Tier tier) {
  with_kernel_types(pass, [&]<class Format, class Kind>(Format, Kind) {
    const auto kernel = run_tiles_kernel<Format, Kind::value>;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(pass.shape.bytes)),
          "coset::propagate");
    kernel<<<tier.teams, tier.team_size, pass.shape.bytes, stream>>>(pass);
  });
  check(cudaGetLastError(), "coset::propagate");
}

}  // namespace coset::detail::gpu

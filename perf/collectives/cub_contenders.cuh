// CUB's block forms, as contenders. Kokkos lays a team out along y. Each ends with the barrier that
// CUB asks for before its storage is used again.
#pragma once

#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "contenders.hpp"

namespace coset::perf {

template <class H, class Block>
struct CubContender : WithoutScratch<H> {
  __device__ static typename Block::TempStorage& storage() {
    __shared__ typename Block::TempStorage shared;
    return shared;
  }
};

template <class H>
using CubValue = std::conditional_t<H::with_values, std::uint32_t, cub::NullType>;

/// CUB has fast paths for its own sum.
template <class H>
using CubOp = std::conditional_t<std::is_same_v<typename H::Op, Sum>, cuda::std::plus<>, typename H::Op>;

template <class H, cub::BlockScanAlgorithm Algorithm,
          class Block = cub::BlockScan<typename H::Item, 1, Algorithm, gpu_team_size>>
struct CubScan : CubContender<H, Block> {
  template <class Team>
  __device__ __forceinline__ static void run(const Team& /*team*/, void* /*scratch*/, H& own) {
    typename H::Item total;
    Block(CubScan::storage()).InclusiveScan(own.items, own.items, CubOp<H>(), total);
    own.results += ItemOps<typename H::Item>::word(total);
    __syncthreads();
  }
};

template <class H, cub::BlockReduceAlgorithm Algorithm,
          class Block = cub::BlockReduce<typename H::Item, 1, Algorithm, gpu_team_size>>
struct CubReduce : CubContender<H, Block> {
  template <class Team>
  __device__ __forceinline__ static void run(const Team& team, void* /*scratch*/, H& own) {
    const auto total = Block(CubReduce::storage()).Reduce(own.items, CubOp<H>());
    if (team.team_rank() == 0) own.results += ItemOps<typename H::Item>::word(total);
    __syncthreads();
  }
};

template <class H, class Block = cub::BlockMergeSort<typename H::Item, 1, H::count, CubValue<H>, gpu_team_size>>
struct CubMergeSort : CubContender<H, Block> {
  template <class Team>
  __device__ __forceinline__ static void run(const Team& /*team*/, void* /*scratch*/, H& own) {
    if constexpr (H::with_values) {
      Block(CubMergeSort::storage()).StableSort(own.items, own.values, Less());
    } else {
      Block(CubMergeSort::storage()).StableSort(own.items, Less());
    }
    __syncthreads();
  }
};

template <class H, int DigitBits,
          class Block = cub::BlockRadixSort<typename H::Item, 1, H::count, CubValue<H>, DigitBits, true,
                                            cub::BLOCK_SCAN_WARP_SCANS, cudaSharedMemBankSizeFourByte, gpu_team_size>>
struct CubRadixSort : CubContender<H, Block> {
  template <class Team>
  __device__ __forceinline__ static void run(const Team& /*team*/, void* /*scratch*/, H& own) {
    if constexpr (H::with_values) {
      Block(CubRadixSort::storage()).Sort(own.items, own.values);
    } else {
      Block(CubRadixSort::storage()).Sort(own.items);
    }
    __syncthreads();
  }
};

}  // namespace coset::perf

// The kernel that finds where each digit's rows start, for several passes in one read of the keys.
#pragma once

#include <coset/algorithms/cuda/block.cuh>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

inline constexpr int passes_per_count = 8;
inline constexpr int count_items = 8;

template <class Key, class Value, class Order>
struct DigitCount {
  Rows<const Key, const Value> source;
  Rows<Key, Value> copy;  ///< if not null, receives the rows on the way
  std::size_t count;
  Order order;
  int shifts[passes_per_count];
  int passes;
  std::uint64_t* starts;  ///< `radix` for each pass, zero at launch
  unsigned* finished_blocks;
};

template <bool Whole, class Key, class Value, class Order>
__device__ __forceinline__ void count_tile(const DigitCount<Key, Value, Order>& job, std::size_t first,
                                           unsigned (&counts)[passes_per_count][radix]) {
  const auto present = [&](int i) { return Whole || first + i * radix < job.count; };
  Uninitialized<Key, count_items> keys;
  COSET_UNROLL
  for (int i = 0; i < count_items; ++i) {
    if (present(i)) keys.items[i] = job.source.keys[first + i * radix];
  }
  if (job.copy.keys != nullptr) {
    Uninitialized<Value, count_items> values;
    COSET_UNROLL
    for (int i = 0; i < count_items; ++i) {
      if (has_values<Value> && present(i)) values.items[i] = job.source.values[first + i * radix];
    }
    COSET_UNROLL
    for (int i = 0; i < count_items; ++i) {
      if (present(i)) job.copy.keys[first + i * radix] = keys.items[i];
      if (has_values<Value> && present(i)) job.copy.values[first + i * radix] = values.items[i];
    }
  }
#pragma unroll 1
  for (int pass = 0; pass < job.passes; ++pass) {
    const int shift = job.shifts[pass];
    const int width = lesser(job.order.end - shift, radix_bits);
    COSET_UNROLL
    for (int i = 0; i < count_items; ++i) {
      if (present(i)) atomicAdd(&counts[pass][job.order.digit(keys.items[i], shift, width)], 1);
    }
  }
}

/// A block has a thread for each digit. The last block to finish turns the counts into starts.
template <class Key, class Value, class Order>
__global__ void __launch_bounds__(radix) find_digit_starts(const __grid_constant__ DigitCount<Key, Value, Order> job) {
  __shared__ unsigned counts[passes_per_count][radix];
  __shared__ std::uint64_t scratch[radix / warp_size];
  const unsigned digit = threadIdx.x;
  for (int pass = 0; pass < job.passes; ++pass) counts[pass][digit] = 0;
  __syncthreads();
  constexpr std::size_t tile = radix * count_items;
  std::size_t first = blockIdx.x * tile;
  for (; first + tile <= job.count; first += gridDim.x * tile) count_tile<true>(job, first + threadIdx.x, counts);
  if (first < job.count) count_tile<false>(job, first + threadIdx.x, counts);
  __syncthreads();
  for (int pass = 0; pass < job.passes; ++pass) {
    if (counts[pass][digit] != 0) atomicAdd(as_atomic(job.starts + pass * radix + digit), counts[pass][digit]);
  }
  __threadfence();
  __syncthreads();
  if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(job.finished_blocks, 1) == gridDim.x - 1) == 0) return;
  __threadfence();
  for (int pass = 0; pass < job.passes; ++pass) {
    volatile std::uint64_t& start = job.starts[pass * radix + digit];
    std::uint64_t total[1] = {start};
    team_exclusive_scan(CudaBlock<radix>(), scratch, total, 0);
    start = total[0];
  }
}

}  // namespace coset::detail::gpu

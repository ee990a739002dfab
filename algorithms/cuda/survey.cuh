// The kernel that reads the keys before a sort moves them. `find_digit_starts` completes the KeySurvey that a sample
// started, and finds where each digit's rows start, for several passes in one read.
#pragma once

#include <coset/algorithms/cuda/block.cuh>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/detail/sample_keys.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

/// Runs on one thread, and decides whether all keys are read. They are not if the sample shows that every pass is
/// needed, and CUB is there to make them.
template <int Bits>
__global__ void plan_from_sample(BitRange bits, std::size_t count, bool in_place, bool has_cub,
                                 KeySurvey<Bits>* survey) {
  const SortPlan<Bits> plan = plan_from_survey(bits, count, *survey);
  survey->reads_keys = !has_cub || plan.passes < divide_up(bits.end - bits.begin, int{radix_bits});
  if (survey->reads_keys) survey->counted = plan.counted_from(0, in_place);
}

inline constexpr int count_items = 8;

template <class Key, class Value, class Order>
struct DigitCount {
  Rows<const Key, const Value> source;
  Rows<Key, Value> spare;
  std::size_t count;
  Order order;
  CountedPasses counted;
  KeySurvey<Order::bits>* survey;  ///< if not null, says what to count in place of `counted`, and receives what varies
  std::uint64_t* starts;           ///< `radix` for each pass, zero at launch
  unsigned* finished_blocks;       ///< zero at launch
};

struct DigitCounters {
  Uninitialized<CountedPasses, 1> counted;
  unsigned counts[passes_per_count][radix];
  BlockScanScratch<std::uint64_t, radix> scan;
};

template <bool Whole, class Key, class Value, class Order>
__device__ __forceinline__ void count_tile(const DigitCount<Key, Value, Order>& job, std::size_t first,
                                           DigitCounters& shared, const Key& reference,
                                           VaryingBits<Order::words>& varying) {
  const CountedPasses& counted = shared.counted.items[0];
  const auto present = [&](int i) { return Whole || first + i * radix < job.count; };
  Uninitialized<Key, count_items> keys;
  COSET_UNROLL
  for (int i = 0; i < count_items; ++i) {
    if (present(i)) keys.items[i] = job.source.keys[first + i * radix];
  }
  if (counted.copies) {
    Uninitialized<Value, count_items> values;
    COSET_UNROLL
    for (int i = 0; i < count_items; ++i) {
      if (has_values<Value> && present(i)) values.items[i] = job.source.values[first + i * radix];
    }
    COSET_UNROLL
    for (int i = 0; i < count_items; ++i) {
      if (present(i)) job.spare.keys[first + i * radix] = keys.items[i];
      if (has_values<Value> && present(i)) job.spare.values[first + i * radix] = values.items[i];
    }
  }
  COSET_UNROLL
  for (int i = 0; i < count_items; ++i) {
    if (present(i)) varying.add(job.order, keys.items[i], reference);
  }
  COSET_NO_UNROLL
  for (int pass = 0; pass < counted.passes; ++pass) {
    const int shift = counted.shifts[pass];
    const int width = lesser(job.order.end - shift, radix_bits);
    COSET_UNROLL
    for (int i = 0; i < count_items; ++i) {
      if (present(i)) atomicAdd(&shared.counts[pass][job.order.digit(keys.items[i], shift, width)], 1);
    }
  }
}

/// Adds the block's counts to the common ones. The last block to do so turns those into starts.
__device__ inline void merge_counts(DigitCounters& shared, std::uint64_t* starts, unsigned* finished_blocks) {
  const int passes = shared.counted.items[0].passes;
  const unsigned digit = threadIdx.x;
  for (int pass = 0; pass < passes; ++pass) {
    const unsigned count = shared.counts[pass][digit];
    if (count != 0) atomicAdd(as_atomic(starts + pass * radix + digit), count);
  }
  __threadfence();
  __syncthreads();
  if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(finished_blocks, 1) == gridDim.x - 1) == 0) return;
  __threadfence();
  for (int pass = 0; pass < passes; ++pass) {
    volatile std::uint64_t& start = starts[pass * radix + digit];
    std::uint64_t total[1] = {start};
    team_exclusive_scan(CudaBlock<radix>(), &shared.scan, total, 0);
    start = total[0];
  }
}

/// A block has a thread for each digit, and loops over tiles.
template <class Key, class Value, class Order>
__global__ void __launch_bounds__(radix) find_digit_starts(const __grid_constant__ DigitCount<Key, Value, Order> job) {
  if (job.survey != nullptr && !job.survey->reads_keys) return;
  __shared__ DigitCounters shared;
  if (threadIdx.x == 0) shared.counted.items[0] = job.survey != nullptr ? job.survey->counted : job.counted;
  for (int pass = 0; pass < passes_per_count; ++pass) shared.counts[pass][threadIdx.x] = 0;
  __syncthreads();
  const Key reference = job.source.keys[0];
  VaryingBits<Order::words> varying;
  constexpr std::size_t tile = radix * count_items;
  std::size_t first = blockIdx.x * tile;
  for (; first + tile <= job.count; first += gridDim.x * tile) {
    count_tile<true>(job, first + threadIdx.x, shared, reference, varying);
  }
  if (first < job.count) count_tile<false>(job, first + threadIdx.x, shared, reference, varying);
  __syncthreads();
  if (job.survey != nullptr) merge_varying(CudaBlock<radix>(), &shared.scan, varying, job.survey->varying);
  merge_counts(shared, job.starts, job.finished_blocks);
}

}  // namespace coset::detail::gpu

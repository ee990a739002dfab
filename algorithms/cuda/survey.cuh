// The kernels that read the keys before a sort moves them. `sample_keys` starts a KeySurvey from a sample.
// `find_digit_starts` completes it, and finds where each digit's rows start, for several passes in one read.
#pragma once

#include <coset/algorithms/cuda/block.cuh>
#include <coset/algorithms/cuda/sort_plan.hpp>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/team_reduce.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

inline constexpr int survey_threads = 256;

/// A slot of a table of sampled prefixes holds 40 bits of a hash above a count of this many bits. Zero is empty.
inline constexpr int slot_count_bits = 24;

template <int Words>
__device__ void merge_varying(const VaryingBits<Words>& own, VaryingBits<Words>& all) {
  __shared__ BlockScanScratch<std::uint64_t, survey_threads> scratch;
  for (int i = 0; i < Words; ++i) {
    const std::uint64_t word[1] = {own.words[i]};
    const std::uint64_t merged = team_reduce(CudaBlock<survey_threads>(), &scratch, word, BitOr());
    if (threadIdx.x == 0 && merged != 0) atomicOr(as_atomic(all.words + i), merged);
  }
}

/// Enters each lane's hash in a table of `slots`, and returns a share of the pairs of equal hashes that this adds.
__device__ inline std::uint64_t enter_hash(std::uint64_t* table, unsigned slots, std::uint64_t hash) {
  const unsigned peers = __match_any_sync(all_lanes, hash);
  if (lane_of(static_cast<int>(threadIdx.x)) != lowest_bit(peers)) return 0;
  const std::uint64_t added = __popc(peers);
  const std::uint64_t tag = (hash >> slot_count_bits) | 1;
  for (auto slot = static_cast<unsigned>(hash);; ++slot) {
    auto* const entry = as_atomic(table + (slot & (slots - 1)));
    const std::uint64_t old = atomicCAS(entry, 0, tag << slot_count_bits);
    if (old != 0 && old >> slot_count_bits != tag) continue;
    const std::uint64_t earlier = atomicAdd(entry, added) & low_bits<std::uint64_t>(slot_count_bits);
    return earlier * added + added * (added - 1) / 2;
  }
}

/// The grid has a thread for each sample along x, and the digits along y. `tables` has two zeroed slots for each sample
/// and each digit but the first. Rows are drawn at random: evenly spaced ones would miss ties that lie side by side.
template <class Key, class Order>
__global__ void __launch_bounds__(survey_threads) sample_keys(const Key* keys, std::size_t count, Order order,
                                                              std::uint64_t* tables, KeySurvey<Order::bits>* survey) {
  const int digit = static_cast<int>(blockIdx.y);
  if (digit > 0 && !could_stop_at(digit, {order.begin, order.end}, count)) return;
  const unsigned sample = blockIdx.x * survey_threads + threadIdx.x;
  const Key key = keys[__umul64hi(mix_bits(mix_bits(count) + sample), count)];
  if (digit == 0) {
    VaryingBits<Order::words> varying;
    varying.add(order, key, keys[0]);
    merge_varying(varying, survey->varying);
    return;
  }
  const Order prefix = order.narrowed(order.begin + digit * radix_bits, order.end);
  std::uint64_t hash = 0;
  COSET_UNROLL
  for (int i = 0; i < Order::words; ++i) hash = mix_bits(hash + prefix.word(key, i) + 1);
  const unsigned slots = 2 * gridDim.x * survey_threads;
  const std::uint64_t pairs[1] = {enter_hash(tables + std::size_t{slots} * (digit - 1), slots, hash)};
  __shared__ BlockScanScratch<std::uint64_t, survey_threads> scratch;
  const std::uint64_t total = team_reduce(CudaBlock<survey_threads>(), &scratch, pairs);
  if (threadIdx.x == 0 && total != 0) atomicAdd(as_atomic(survey->tied_pairs + digit), total);
}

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
  static_assert(radix == survey_threads);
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
  if (job.survey != nullptr) merge_varying(varying, job.survey->varying);
  merge_counts(shared, job.starts, job.finished_blocks);
}

}  // namespace coset::detail::gpu

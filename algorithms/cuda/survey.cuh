// The kernels that start a KeySurvey from a sample. digit_starts.cuh completes it.
#pragma once

#include <coset/algorithms/cuda/block.cuh>
#include <coset/algorithms/cuda/sort_plan.hpp>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/team_reduce.hpp>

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

/// One thread for each sample along x, and one digit along y. `tables` has two zeroed slots for each sample and each
/// digit but the first. The rows are drawn independently: evenly spaced ones would miss ties that lie side by side.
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

/// One thread. A sort that is left to CUB if it needs every pass has no use for counts once the sample shows that.
template <int Bits>
__global__ void plan_from_sample(BitRange bits, std::size_t count, bool in_place, bool has_cub,
                                 KeySurvey<Bits>* survey) {
  const SortPlan<Bits> plan = plan_from_survey(bits, count, *survey);
  survey->reads_keys = !has_cub || plan.passes < divide_up(bits.end - bits.begin, int{radix_bits});
  if (survey->reads_keys) survey->counted = plan.counted_from(0, in_place);
}

}  // namespace coset::detail::gpu

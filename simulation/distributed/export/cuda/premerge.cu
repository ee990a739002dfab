#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/simulation/distributed/export/cuda/premerge.hpp>

namespace coset::detail::gpu {
namespace {

constexpr int premerge_threads = 256;
constexpr int class_lanes = ExportTables::blocks;

struct PremergeOps {
  static __device__ std::uint32_t add(std::uint32_t* to, std::uint32_t amount) { return atomicAdd(to, amount); }
  static __device__ std::uint64_t add(std::uint64_t* to, std::uint64_t amount) {
    return atomicAdd(as_atomic(to), amount);
  }
};

/// What one lane makes for its key.
template <class Coefficient>
struct Target {
  Coefficient sum;
  unsigned senders;
};

/// The lanes of a half warp read the sources from `at` on together, and leave those of the class in `inputs`, with the
/// signs that ChannelTables::mix gives them. Returns their local operators. All lanes of the warp call it.
template <class Coefficient>
__device__ unsigned load_class(const EmissionJob& job, bool has_class, std::uint32_t at, const SourceGroup& group,
                               int target, Coefficient* inputs) {
  const RowFormat<Coefficient, 0> format(job.gate.shape.key_words());
  unsigned present = 0;
  for (std::uint32_t next = at + target;
       has_class && next < job.source_count && job.positions[next] == job.positions[at]; next += class_lanes) {
    const Word* const row = job.source(job.order[next]);
    const int member = group.member_of(job.gate, row);
    if (member < 0) continue;
    const Coefficient input = format.coefficient(row);
    inputs[member] = (group.negated_steps >> (member ^ group.local) & 1) != 0 ? -input : input;
    present |= 1U << member;
  }
  __syncwarp();
  for (int distance = 1; distance < class_lanes; distance *= 2)
    present |= __shfl_xor_sync(all_lanes, present, distance);
  return present;
}

template <class Coefficient>
__device__ Target<Coefficient> sum_for(const ExportTables& gate, const SourceGroup& group, unsigned target,
                                       const Coefficient* inputs) {
  const unsigned senders = group.senders_to(gate, target);
  Coefficient sum{};
  for_each_bit(senders, [&](int from) {
    sum = sum + gate.channels.share(gate.matrix, gate.matrix.place, from, target, inputs[from]);
  });
  return {(group.negated_steps >> (target ^ group.local) & 1) != 0 ? -sum : sum, senders};
}

/// Each lane finds the role of one source. The warp then takes the classes that its lanes lead, two at a time.
template <class Coefficient>
__global__ void __launch_bounds__(premerge_threads) premerge_classes(const __grid_constant__ EmissionJob job) {
  __shared__ Word storage[premerge_threads * sizeof(Coefficient) / sizeof(Word)];
  const int lane = lane_of(static_cast<int>(threadIdx.x));
  const int target = lane % class_lanes;
  Coefficient* const inputs = reinterpret_cast<Coefficient*>(storage) + (threadIdx.x - target);
  const std::uint32_t own = blockIdx.x * premerge_threads + threadIdx.x;

  SourceGroup own_group{};
  MergeRole role = MergeRole::follows;
  if (own < job.source_count) {
    own_group = SourceGroup::of(job.gate, job.source(job.order[own]));
    role = merge_role<PremergeOps>(job, own, own_group);
  }
  if (role == MergeRole::is_alone) emit_alone<PremergeOps, Coefficient>(job, own_group.leader);

  unsigned spared = 0;
  for (unsigned leaders = __ballot_sync(all_lanes, role == MergeRole::leads); leaders != 0;) {
    const unsigned later = leaders & (leaders - 1);
    const unsigned of_half = lane < class_lanes ? leaders : later;
    const int leader = of_half != 0 ? lowest_bit(of_half) : 0;
    leaders = later & (later - 1);

    SourceGroup group =
        shuffle_words(own_group, [leader](unsigned word) { return __shfl_sync(all_lanes, word, leader); });
    group.present = load_class(job, of_half != 0, own - lane + leader, group, target, inputs);
    const auto [sum, senders] = sum_for(job.gate, group, target, inputs);
    const bool is_written = senders != 0 && !is_left_out(job.gate, target, sum);
    const unsigned step = target ^ group.local;
    if (__popc(senders) > 1 && job.receiver(group.cell, step) != job.gate.own_rank) {
      spared += __popc(senders) - (is_written ? 1 : 0);
    }

    const unsigned writers = __ballot_sync(all_lanes, is_written);
    const std::uint32_t first = lane == 0 ? atomicAdd(&job.counters->rows, __popc(writers)) : 0;
    const std::uint32_t at = __shfl_sync(all_lanes, first, 0) + __popc(writers & ((1U << lane) - 1));
    if (is_written) job.write(at, group.leader, group.cell, step, target ^ lowest_bit(senders), sum);
    __syncwarp();
  }
  spared = reduce_lanes(spared, Sum{}, lane, warp_size);
  if (lane == 0 && spared != 0) PremergeOps::add(&job.counters->rows_premerged, std::uint64_t{spared});
}

}  // namespace

void premerge(cudaStream_t stream, const EmissionJob& job) {
  if (job.source_count == 0) return;
  const auto kernel = job.gate.shape.differentiates() ? premerge_classes<Differential> : premerge_classes<double>;
  kernel<<<divide_up<std::uint32_t>(job.source_count, premerge_threads), premerge_threads, 0, stream>>>(job);
  check(cudaGetLastError(), "coset::premerge");
}

}  // namespace coset::detail::gpu

// The CUDA sort: survey the keys, plan, then sweep once for each planned digit and sort what ties remain.
// Needs no Kokkos. device_sort.cu compiles it for the common types.
#pragma once

#include <coset/algorithms/cuda/cub_sort.hpp>
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/algorithms/cuda/survey.cuh>
#include <coset/algorithms/cuda/sweep.cuh>
#include <coset/algorithms/cuda/tuning.hpp>
#include <coset/algorithms/detail/ties.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

/// A grid for a kernel whose blocks loop over `tiles`: enough to fill the device, and no more.
inline unsigned looping_grid(std::size_t tiles) {
  return static_cast<unsigned>(lesser<std::size_t>(tiles, 8 * device_attribute(cudaDevAttrMultiProcessorCount)));
}

/// Runs a kernel of the form that detail/teams.hpp describes.
template <int Size, class Kernel>
__global__ void __launch_bounds__(Size) run_in_blocks(const __grid_constant__ Kernel kernel) {
  __shared__ __align__(16) std::byte scratch[Kernel::scratch_bytes + 1];
  kernel(CudaBlock<Size>(), static_cast<int>(blockIdx.x), scratch);
}

/// The items for each thread of `Shape`, or as many of them as fit in the shared memory that every GPU has.
template <class Key, class Value, class Shape>
constexpr int items_on_any_gpu() {
  constexpr std::size_t bytes = sizeof(SweepShared<Key, Value, Shape>);
  constexpr std::size_t excess = bytes - lesser(bytes, least_shared_bytes);
  return Shape::items - static_cast<int>(divide_up(excess, Shape::threads * greater(sizeof(Key), sizeof(Value))));
}

template <class Key, class Value, class Decomposer, class Shape = DefaultSweepShape<sizeof(Key), value_bytes<Value>>>
class DeviceSort {
 public:
  using Job = SortJob<Key, Value, Decomposer>;

  DeviceSort(Arena& arena, cudaStream_t stream, std::size_t count, bool inspect_keys, SortLimits limits = {})
      : stream_(stream),
        limits_(limits),
        tiles_(divide_up(count, tile_rows())),
        portion_tiles_(limits.portion_rows / tile_rows()),
        portions_(divide_up(tiles_, portion_tiles_)) {
    const std::size_t start = arena.bytes();
    spare_ = Rows<Key, Value>::take(arena, count);
    if (inspect_keys && count * max_digits >= limits.inspect_from) {
      long_runs_ = arena.take<LongRun>(count / max_short_run);
      survey_ = arena.take<Survey>(1);
      tables_ = arena.take<std::uint64_t>(Sample::table_words(count));
    }
    finished_blocks_ = arena.take<unsigned>(max_digits);
    starts_ = arena.take<std::uint64_t>((portions_ + 1) * max_digits * radix);
    long_run_count_ = arena.take<std::uint64_t>(1);
    tickets_ = arena.take<unsigned>(portions_ * max_digits);
    status_ = arena.take<unsigned>(tiles_ * radix);
    if constexpr (has_cub_sort<Job>) {
      bytes_ = greater(arena.bytes() - start, cub_sort_bytes(lesser(count, max_cub_count)));
      arena.take<std::byte>(bytes_ - (arena.bytes() - start));
    }
  }

  /// `job.count` is the count that this was made for, and is not 0.
  void run(const Job& job) const;

 private:
  using Order = KeyOrder<Key, Decomposer>;
  using Survey = KeySurvey<Order::bits>;
  using Plan = SortPlan<Order::bits>;
  using Sample = SampleKeys<Key, Order, survey_threads>;
  static constexpr int max_digits = Survey::max_digits;

  /// For a device that has too little shared memory for `Shape`. For most types of row the two are the same.
  using SmallShape = SweepShape<Shape::threads, items_on_any_gpu<Key, Value, Shape>(), Shape::blocks>;
  static_assert(sizeof(SweepShared<Key, Value, SmallShape>) <= least_shared_bytes);

  bool shape_fits() const { return sizeof(SweepShared<Key, Value, Shape>) <= limits_.shared_bytes; }
  std::size_t tile_rows() const { return shape_fits() ? Shape::tile : SmallShape::tile; }

  void zero(void* begin, const void* end) const {
    check(cudaMemsetAsync(begin, 0, static_cast<const char*>(end) - static_cast<char*>(begin), stream_));
  }

  static bool suits_cub(const Job& job) {
    return has_cub_sort<Job> && job.order.flip == 0 && job.count <= max_cub_count;
  }

  std::uint64_t* starts(std::size_t portion, int pass) const { return starts_ + (portion * max_digits + pass) * radix; }

  void count_digits(const Job& job, int first_pass, const CountedPasses& counted, Survey* survey) const {
    find_digit_starts<<<looping_grid(divide_up<std::size_t>(job.count, radix * count_items)), radix, 0, stream_>>>(
        DigitCount<Key, Value, Order>{job.input, spare_, job.count, job.order, counted, survey, starts(0, first_pass),
                                      finished_blocks_ + first_pass});
  }

  /// Surveys the keys. This is the only time that the sort waits for the device.
  Survey inspect(const Job& job, int digits) const {
    zero(survey_, long_run_count_);
    const Sample sample{job.input.keys, job.count, job.order, tables_, survey_};
    run_in_blocks<survey_threads><<<sample.teams(digits), survey_threads, 0, stream_>>>(sample);
    plan_from_sample<<<1, 1, 0, stream_>>>({job.order.begin, job.order.end}, job.count, job.in_place(), suits_cub(job),
                                           survey_);
    count_digits(job, 0, {}, survey_);
    check(cudaGetLastError());
    Survey survey;
    check(cudaMemcpyAsync(&survey, survey_, sizeof survey, cudaMemcpyDeviceToHost, stream_));
    check(cudaStreamSynchronize(stream_));
    return survey;
  }

  template <class Block>
  void sweep_pass(const Job& job, int pass, int shift, Rows<const Key, const Value> source,
                  Rows<Key, Value> target) const {
    constexpr auto kernel = sweep<Key, Value, Order, Block>;
    constexpr int shared_bytes = sizeof(SweepShared<Key, Value, Block>);
    if (pass == 0) check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    for (std::size_t portion = 0; portion < portions_; ++portion) {
      const std::size_t first_tile = portion * portion_tiles_;
      const std::size_t first_row = first_tile * Block::tile;
      const auto rows = static_cast<unsigned>(lesser(job.count - first_row, portion_tiles_ * Block::tile));
      kernel<<<divide_up<unsigned>(rows, Block::tile), Block::threads, shared_bytes, stream_>>>(
          {.source = source.from(first_row),
           .count = rows,
           .target = target,
           .order = job.order,
           .shift = shift,
           .width = lesser(job.order.end - shift, radix_bits),
           .starts = starts(portion, pass),
           .next_starts = starts(portion + 1, pass),
           .status = status_ + first_tile * radix,
           .first_stage = 2 * stage_step * pass,
           .tickets = tickets_ + portion * max_digits + pass});
    }
  }

  /// Sorts the spare rows, which are in order of the bits from `cut` up, into the output.
  void sort_ties(const Job& job, int cut) const {
    const Ties<Key, Value, Order> ties{spare_,
                                       job.output,
                                       job.count,
                                       job.order.narrowed(cut, job.order.end),
                                       job.order.narrowed(job.order.begin, cut),
                                       long_runs_,
                                       long_run_count_};
    const SortShortRuns<Key, Value, Order, short_run_threads> short_runs{ties};
    run_in_blocks<short_run_threads><<<short_runs.teams(), short_run_threads, 0, stream_>>>(short_runs);
    const SortLongRuns<Key, Value, Order> long_runs{ties};
    run_in_blocks<long_run_threads><<<long_runs.teams(), long_run_threads, 0, stream_>>>(long_runs);
  }

  /// Makes the passes of `plan`. The survey's counts, `counted`, serve unless the sample missed a digit that varies.
  void run_plan(const Job& job, const Plan& plan, const CountedPasses& counted) const {
    const bool reusable = counted == plan.counted_from(0, job.in_place());
    zero(reusable ? static_cast<void*>(long_run_count_) : finished_blocks_, status_ + tiles_ * radix);
    for (int first = reusable ? passes_per_count : 0; first < plan.passes; first += passes_per_count) {
      count_digits(job, first, plan.counted_from(first, job.in_place()), nullptr);
    }
    Rows<const Key, const Value> source = plan.starts_from_copy(job.in_place()) ? spare_.as_const() : job.input;
    for (int pass = 0; pass < plan.passes; ++pass) {
      const Rows<Key, Value> target = next_buffer(source.keys, job.output, spare_, plan.steps() - pass);
      if (shape_fits()) {
        sweep_pass<Shape>(job, pass, plan.shifts[pass], source, target);
      } else {
        sweep_pass<SmallShape>(job, pass, plan.shifts[pass], source, target);
      }
      source = target.as_const();
    }
    if (plan.leaves_ties) sort_ties(job, plan.shifts[0]);
    check(cudaGetLastError());
  }

  cudaStream_t stream_;
  SortLimits limits_;
  std::size_t tiles_;
  std::size_t portion_tiles_;
  std::size_t portions_;
  std::size_t bytes_ = 0;  ///< from `spare_` on, all of which CUB may use

  Rows<Key, Value> spare_;
  LongRun* long_runs_ = nullptr;

  // These lie in this order, so that one call zeroes any stretch of them.
  Survey* survey_ = nullptr;
  std::uint64_t* tables_ = nullptr;
  unsigned* finished_blocks_;
  std::uint64_t* starts_;
  std::uint64_t* long_run_count_;
  unsigned* tickets_;
  unsigned* status_;
};

template <class Key, class Value, class Decomposer, class Shape>
void DeviceSort<Key, Value, Decomposer, Shape>::run(const Job& job) const {
  const BitRange bits{job.order.begin, job.order.end};
  Plan plan = plan_all_digits<Order::bits>(bits);
  const int digits = plan.passes;
  Survey survey;
  if (survey_ != nullptr && digits > 1 && job.count * digits >= limits_.inspect_from) {
    survey = inspect(job, digits);
    plan = plan_from_survey(bits, job.count, survey);
  }
  if (plan.passes == 0) {
    if (!job.in_place()) copy_rows(stream_, job.input, job.output, job.count);
    return;
  }
  if constexpr (has_cub_sort<Job>) {
    if (plan.passes == digits && suits_cub(job)) {
      return cub_sort(stream_, job, reinterpret_cast<std::byte*>(spare_.keys), bytes_);
    }
  }
  run_plan(job, plan, survey.counted);
}

extern template class DeviceSort<std::uint32_t, NoValue, KeyTraits<std::uint32_t>>;
extern template class DeviceSort<std::uint32_t, std::uint32_t, KeyTraits<std::uint32_t>>;
extern template class DeviceSort<std::uint64_t, NoValue, KeyTraits<std::uint64_t>>;
extern template class DeviceSort<std::uint64_t, std::uint32_t, KeyTraits<std::uint64_t>>;
extern template class DeviceSort<std::uint64_t, std::uint64_t, KeyTraits<std::uint64_t>>;

}  // namespace coset::detail::gpu

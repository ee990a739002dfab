// The portable device-wide sort, for GPUs of any warp width. It uses no warp instruction, and no team waits for
// another. Like the CUDA sort it surveys the keys, makes a pass for each planned digit, and sorts what ties remain.
#pragma once

#include <coset/algorithms/detail/sample_keys.hpp>
#include <coset/algorithms/detail/ties.hpp>
#include <coset/algorithms/portable/digit_pass.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

/// Large tiles gain more than a third team on each multiprocessor would.
template <class Space>
using TiledSortTeams = DeviceTeams<Space, 256, 2>;

/// All keys are read only to confirm that a digit does not vary.
template <class Order>
struct DecideToRead {
  Order order;
  KeySurvey<Order::bits>* survey;

  COSET_INLINE void operator()(std::size_t /*index*/) const {
    for (int shift = order.begin; shift < order.end; shift += radix_bits) {
      if (!survey->varying.any(shift, radix_bits)) survey->reads_keys = true;
    }
  }
};

template <class Key, class Order, int Size>
struct InspectChunk {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  Chunks chunks;
  Order order;
  const Key* keys;
  KeySurvey<Order::bits>* survey;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    if (!survey->reads_keys) return;
    const Key reference = keys[0];
    VaryingBits<Order::words> own;
    for_each_key(team, keys, chunks, chunk, [&](const Key& key) { own.add(order, key, reference); });
    merge_varying(team, scratch, own, survey->varying);
  }
};

template <class Teams, class Key, class Value, class Decomposer,
          int N = tiled_sort_items(sizeof(Key), value_bytes<Value>)>
class TiledSort {
 public:
  using Job = SortJob<Key, Value, Decomposer>;

  TiledSort(Arena& arena, const Teams& teams, std::size_t count, bool inspect_keys,
            std::size_t inspect_from = tiled_sort_inspect_from)
      : teams_(teams),
        chunks_(count, size, N, tiled_sort_chunks),
        inspect_from_(inspect_keys ? inspect_from : SIZE_MAX),
        spare_(Rows<Key, Value>::take(arena, count)),
        starts_(arena.take<std::uint64_t>(radix)),
        counts_(arena.take<std::uint64_t>(radix * lesser(divide_up(count, tile), tiled_sort_chunks))),
        offsets_(arena.take<std::int32_t>(radix * divide_up(count, tile))) {
    if (count * Survey::max_digits < inspect_from_) return;
    survey_ = arena.take<Survey>(1);
    zeros_ = arena.take<std::uint64_t>(1 + Sample::table_words(count));
    long_runs_ = arena.take<LongRun>(count / max_short_run);
  }

  /// `job.count` is the count that this was made for, and is not 0.
  void run(const Job& job) const {
    const Order& order = job.order;
    SortPlan<Order::bits> plan = plan_all_digits<Order::bits>({order.begin, order.end});
    if (plan.passes > 1 && job.count * plan.passes >= inspect_from_) {
      plan = plan_from_survey({order.begin, order.end}, job.count, inspect(job, plan.passes));
    }
    Rows<const Key, const Value> source = job.input;
    Rows<Key, Value> target;
    for (int pass = 0; pass < plan.passes; ++pass) {
      const int shift = plan.shifts[pass];
      target = next_buffer(source.keys, job.output, spare_, plan.steps() - pass);
      run_pass({chunks_, order, shift, lesser(order.end - shift, radix_bits), starts_, counts_, offsets_}, source,
               target);
      source = target.as_const();
    }
    if (plan.leaves_ties) source = sort_ties(job, target, plan.shifts[0]).as_const();
    if (source.keys != job.output.keys) {
      for_each_index(teams_.space, "coset::radix_sort::copy", job.count, CopyRows<Key, Value>{source, job.output});
    }
  }

 private:
  static constexpr int size = Teams::size;
  static constexpr std::size_t tile = std::size_t{size} * N;
  using Order = KeyOrder<Key, Decomposer>;
  using Survey = KeySurvey<Order::bits>;
  using Sample = SampleKeys<Key, Order, size>;

  template <class Kernel>
  void launch(const char* label, int teams, const Kernel& kernel) const {
    teams_.run(label, teams, WithPortableCollectives<Kernel>{kernel});
  }

  void run_pass(const DigitPass<Key, Order>& pass, Rows<const Key, const Value> source, Rows<Key, Value> target) const {
    launch("coset::radix_sort::count", chunks_.count, CountChunk<Key, Order, size, N>{pass, source.keys});
    launch("coset::radix_sort::scan", radix, ScanChunks<Key, Order, size>{pass});
    launch("coset::radix_sort::scan", 1, ScanDigits<size>{starts_});
    launch("coset::radix_sort::scatter", static_cast<int>(divide_up(chunks_.rows, tile)),
           ScatterTile<Key, Value, Order, size, N>{pass, static_cast<int>(chunks_.chunk_rows / tile), source, target});
  }

  /// Surveys the keys. This is the only time that the sort waits for the device.
  [[nodiscard]] Survey inspect(const Job& job, int digits) const {
    constexpr const char* label = "coset::radix_sort::inspect";
    for_each_index(teams_.space, label, 1, Fill<Survey>{survey_, {}});
    for_each_index(teams_.space, label, 1 + Sample::table_words(job.count), Fill<std::uint64_t>{zeros_, 0});
    const Sample sample{job.input.keys, job.count, job.order, zeros_ + 1, survey_};
    launch(label, sample.teams(digits), sample);
    for_each_index(teams_.space, label, 1, DecideToRead<Order>{job.order, survey_});
    launch(label, chunks_.count, InspectChunk<Key, Order, size>{chunks_, job.order, job.input.keys, survey_});
    return read_back(teams_.space, label, survey_);
  }

  /// Sorts `rows`, which are in order of the bits from `cut` up, and returns where they then are.
  [[nodiscard]] Rows<Key, Value> sort_ties(const Job& job, Rows<Key, Value> rows, int cut) const {
    const Ties<Key, Value, Order> ties{rows,
                                       next_buffer(rows.keys, job.output, spare_, 1),
                                       job.count,
                                       job.order.narrowed(cut, job.order.end),
                                       job.order.narrowed(job.order.begin, cut),
                                       long_runs_,
                                       zeros_};
    const SortShortRuns<Key, Value, Order, size> short_runs{ties};
    launch("coset::radix_sort::short_runs", short_runs.teams(), short_runs);
    const SortLongRuns<Key, Value, Order> long_runs{ties};
    launch("coset::radix_sort::long_runs", long_runs.teams(), long_runs);
    return ties.target;
  }

  Teams teams_;
  Chunks chunks_;
  std::size_t inspect_from_;
  Rows<Key, Value> spare_;
  std::uint64_t* starts_;
  std::uint64_t* counts_;
  std::int32_t* offsets_;
  Survey* survey_ = nullptr;
  std::uint64_t* zeros_ = nullptr;  ///< the number of long runs, and then the tables of the sample
  LongRun* long_runs_ = nullptr;
};

}  // namespace coset::detail::portable

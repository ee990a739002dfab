// The host sort. All threads split the rows by their top varying bits into buckets that fit in cache, so memory sees
// two passes however wide the key is. Threads then take whole buckets. One that is too large for that is split again.
#pragma once

#include <coset/algorithms/host/serial_sort.hpp>
#include <coset/core/launch.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <utility>

namespace coset::detail::host {

template <class Space, class Key, class Value, class Decomposer>
class ParallelSort {
 public:
  ParallelSort(Arena& arena, const Space& space, std::size_t count)
      : space_(space),
        threads_(threads_for(count, space.concurrency())),
        spare_(Rows<Key, Value>::take(arena, count)),
        places_(arena.take<std::size_t>(threads_ > 1 ? threads_ * max_buckets : 0)),
        varying_(arena.take<Varying>(threads_)) {}

  void run(const SortJob<Key, Value, Decomposer>& job) const {
    const Range range{job.input, job.output, spare_, job.count};
    if (threads_ == 1) {
      fence(space_, "coset::radix_sort");
      serial_sort(range, job.order);
    } else {
      sort(range, job.order, std::max(job.count / threads_ / 2, 2 * rows_for_a_thread));
    }
  }

 private:
  using Order = KeyOrder<Key, Decomposer>;
  using Range = SortRange<Key, Value>;
  using Varying = VaryingBits<Order::words>;
  static constexpr std::size_t max_buckets = std::size_t{1} << max_digit_bits;
  using BucketStarts = std::array<std::size_t, max_buckets + 1>;

  static int threads_for(std::size_t count, int available) {
    return static_cast<int>(std::clamp<std::size_t>(count / rows_for_a_thread, 1, available));
  }

  /// Calls `task(thread, part)` for equal parts of `range`.
  template <class Task>
  void for_each_part(const char* label, const Range& range, const Task& task) const {
    const int threads = threads_for(range.count, threads_);
    const std::size_t rows = divide_up<std::size_t>(range.count, threads);
    run_host_tasks(space_, label, threads, [&](int thread) {
      task(thread, range.part(std::min(thread * rows, range.count), std::min((thread + 1) * rows, range.count)));
    });
  }

  /// A range that holds every varying bit, and whose top bit varies.
  [[nodiscard]] BitRange find_varying(const Range& range, const Order& order) const {
    const Key& reference = range.source.keys[0];
    Varying varying = find_varying_bits(range.source.keys, insertion_sort_rows, reference, order);
    if (varying.span().end == order.end) return {order.begin, order.end};
    for_each_part("coset::radix_sort::inspect", range, [&](int thread, const Range& part) {
      varying_[thread] = find_varying_bits(part.source.keys, part.count, reference, order);
    });
    for (int thread = 0; thread < threads_for(range.count, threads_); ++thread) varying.add(varying_[thread]);
    return varying.span();
  }

  /// Moves the rows into the buckets of one digit, after which `range.source` is where they are.
  BucketStarts split(Range& range, const Order& order, int shift, int width) const {
    for_each_part("coset::radix_sort::count", range, [&](int thread, const Range& part) {
      count_digits(part.source.keys, part.count, order, shift, width, places_ + thread * max_buckets);
    });
    const int threads = threads_for(range.count, threads_);
    BucketStarts starts{};
    std::size_t place = 0;
    for (int bucket = 0; bucket < 1 << width; ++bucket) {
      for (int thread = 0; thread < threads; ++thread) {
        place += std::exchange(places_[thread * max_buckets + bucket], place);
      }
      starts[bucket + 1] = place;
    }
    const Rows<Key, Value> next = range.next(1);
    for_each_part("coset::radix_sort::split", range, [&](int thread, const Range& part) {
      scatter_rows<true>(part.source, part.count, next, order, shift, width, places_ + thread * max_buckets);
    });
    range.source = next.as_const();
    return starts;
  }

  /// Buckets of up to `serial_rows` go to one thread each.
  void sort(Range range, const Order& order, std::size_t serial_rows) const {
    const BitRange varying = find_varying(range, order);
    if (varying.begin == varying.end) {
      for_each_part("coset::radix_sort::copy", range, [](int, const Range& part) { part.copy_to_target(); });
      return;
    }
    const std::size_t wanted = std::max<std::size_t>(range.count * Range::row_bytes / bucket_bytes, 16 * threads_);
    const int width =
        std::min({static_cast<int>(std::bit_width(wanted - 1)), max_digit_bits, varying.end - varying.begin});
    const BucketStarts starts = split(range, order, varying.end - width, width);
    const Order rest = order.narrowed(varying.begin, varying.end - width);
    run_host_tasks(space_, "coset::radix_sort::buckets", 1 << width, [&](int bucket) {
      const Range part = range.part(starts[bucket], starts[bucket + 1]);
      if (part.count <= serial_rows) serial_sort(part, rest);
    });
    for (int bucket = 0; bucket < 1 << width; ++bucket) {
      const Range part = range.part(starts[bucket], starts[bucket + 1]);
      if (part.count > serial_rows) sort(part, rest, serial_rows);
    }
  }

  Space space_;
  int threads_;
  Rows<Key, Value> spare_;
  std::size_t* places_;  ///< for each thread, where its next row of each bucket goes
  Varying* varying_;     ///< for each thread
};

}  // namespace coset::detail::host

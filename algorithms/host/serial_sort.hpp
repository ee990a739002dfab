// The stable sort that one host thread runs.
//
// Rows that fit in cache take counting passes over just enough of their top varying bits to tell almost all keys apart.
// The few runs that still tie are sorted in turn. More rows than that are first split by their top varying bits.
#pragma once

#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/host/tuning.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace coset::detail::host {

/// Rows to be sorted from `source` into `target`. `source` is `target`, `spare`, or a third array that is only read.
template <class Key, class Value>
struct SortRange {
  Rows<const Key, const Value> source;
  Rows<Key, Value> target;
  Rows<Key, Value> spare;
  std::size_t count;

  static constexpr std::size_t row_bytes = sizeof(Key) + value_bytes<Value>;

  [[nodiscard]] SortRange part(std::size_t first, std::size_t last) const {
    return {source.from(first), target.from(first), spare.from(first), last - first};
  }

  [[nodiscard]] Rows<Key, Value> next(int passes_left) const {
    return next_buffer(source.keys, target, spare, passes_left);
  }

  void copy_to_target() const {
    if (source.keys == target.keys) return;
    std::copy_n(source.keys, count, target.keys);
    if constexpr (has_values<Value>) std::copy_n(source.values, count, target.values);
  }
};

template <class Key, class Order>
VaryingBits<Order::words> find_varying_bits(const Key* keys, std::size_t count, const Key reference,
                                            const Order order) {
  VaryingBits<Order::words> varying;
  for (std::size_t i = 0; i < count; ++i) varying.add(order, keys[i], reference);
  return varying;
}

template <class Key, class Order, class Count>
void count_digits(const Key* keys, std::size_t count, const Order order, int shift, int width, Count* counts) {
  std::fill_n(counts, std::size_t{1} << width, 0);
  for (std::size_t i = 0; i < count; ++i) ++counts[order.digit(keys[i], shift, width)];
}

/// Asks for the cache line after the one that holds `item`. The address need not be valid.
template <class T>
void prefetch_next_line(const T* item) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(item) + cache_line_bytes), 1);
}

/// Appends each row at the place of its digit. The hardware cannot follow so many streams, so a `target` that is not in
/// cache needs `Prefetch`.
template <bool Prefetch, class Key, class Value, class Order, class Count>
void scatter_rows(Rows<const Key, const Value> source, std::size_t count, Rows<Key, Value> target, const Order order,
                  int shift, int width, Count* places) {
  for (std::size_t i = 0; i < count; ++i) {
    const Key key = source.keys[i];
    const Count place = places[order.digit(key, shift, width)]++;
    target.keys[place] = key;
    if constexpr (has_values<Value>) target.values[place] = source.values[i];
    if constexpr (Prefetch) prefetch_next_line(target.keys + place);
    if constexpr (Prefetch && has_values<Value>) prefetch_next_line(target.values + place);
  }
}

template <class Key, class Value, class Order>
void insertion_sort(const SortRange<Key, Value>& range, const Order order) {
  const Rows<Key, Value> target = range.target;
  for (std::size_t i = 0; i < range.count; ++i) {
    const Key key = range.source.keys[i];
    const auto make_room = [&] {
      std::size_t place = i;
      for (; place > 0 && order.less(key, target.keys[place - 1]); --place) {
        target.copy_row(place, target.as_const(), place - 1);
      }
      target.keys[place] = key;
      return place;
    };
    if constexpr (has_values<Value>) {
      const Value value = range.source.values[i];
      target.values[make_room()] = value;
    } else {
      make_room();
    }
  }
}

/// Sorts by `bits` in `passes` counting passes, after which `range.source` is where the rows are. Not inlined, so that
/// its counters are off the stack before the caller recurses.
template <class Key, class Value, class Order>
[[gnu::noinline]] void counting_passes(SortRange<Key, Value>& range, const Order order, BitRange bits, int passes) {
  std::array<std::uint32_t, std::size_t{1} << max_digit_bits> places;  // NOLINT(*-member-init): count_digits fills it.
  for (int shift = bits.begin; passes > 0; --passes) {
    const int width = divide_up(bits.end - shift, passes);
    count_digits(range.source.keys, range.count, order, shift, width, places.data());
    std::uint32_t place = 0;
    for (int digit = 0; digit < 1 << width; ++digit) place += std::exchange(places[digit], place);
    const Rows<Key, Value> next = range.next(passes);
    scatter_rows<false>(range.source, range.count, next, order, shift, width, places.data());
    range.source = next.as_const();
    shift += width;
  }
}

template <class Key, class Value, class Order>
void serial_sort(SortRange<Key, Value> range, Order order);

/// Finishes rows that are in order of the bits `sorted`, which are at most 32 and have no varying bit above them.
template <class Key, class Value, class Order>
void sort_ties(const SortRange<Key, Value> range, const Order order, BitRange sorted) {
  const auto prefix = [&](std::size_t row) {
    return order.digit(range.source.keys[row], sorted.begin, sorted.end - sorted.begin);
  };
  for (std::size_t first = 0; first < range.count;) {
    std::size_t last = first + 1;
    while (last < range.count && prefix(last) == prefix(first)) ++last;
    if (last - first == 1) {
      range.target.copy_row(first, range.source, first);
    } else {
      serial_sort(range.part(first, last), order);
    }
    first = last;
  }
}

template <class Key, class Value, class Order>
void sort_in_cache(SortRange<Key, Value> range, const Order order, BitRange varying) {
  const int count_bits = static_cast<int>(std::bit_width(range.count));
  const int digit_bits = std::min(count_bits, max_digit_bits);
  const int enough_bits = count_bits + tie_margin_bits;
  const int enough_passes = divide_up(enough_bits, digit_bits);
  const int all_passes = divide_up(varying.end - varying.begin, digit_bits);
  if (all_passes <= enough_passes + 1) {  // Looking for ties costs about as much as a pass.
    counting_passes(range, order, varying, all_passes);
    range.copy_to_target();
  } else {
    const BitRange top{varying.end - enough_bits, varying.end};
    counting_passes(range, order, top, enough_passes);
    sort_ties(range, order, top);
  }
}

template <class Key, class Value, class Order>
void split_and_sort(SortRange<Key, Value> range, const Order order, BitRange varying) {
  const int width = std::min(serial_split_bits, varying.end - varying.begin);
  const int shift = varying.end - width;
  std::array<std::size_t, std::size_t{1} << serial_split_bits> places{};
  count_digits(range.source.keys, range.count, order, shift, width, places.data());
  std::size_t place = 0;
  for (std::size_t& count : places) place += std::exchange(count, place);
  const Rows<Key, Value> next = range.next(1);
  scatter_rows<true>(range.source, range.count, next, order, shift, width, places.data());
  range.source = next.as_const();
  std::size_t first = 0;
  for (const std::size_t last : places) serial_sort(range.part(std::exchange(first, last), last), order);
}

template <class Key, class Value, class Order>
void serial_sort(const SortRange<Key, Value> range, const Order order) {
  if (range.count <= insertion_sort_rows) {
    insertion_sort(range, order);
    return;
  }
  const BitRange varying = find_varying_bits(range.source.keys, range.count, range.source.keys[0], order).span();
  if (varying.begin == varying.end) {
    range.copy_to_target();
  } else if (range.count * range.row_bytes <= in_cache_bytes) {
    sort_in_cache(range, order, varying);
  } else {
    split_and_sort(range, order, varying);
  }
}

}  // namespace coset::detail::host

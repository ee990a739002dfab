// Keys and the values that move with them, as raw arrays. Needs no Kokkos.
#pragma once

#include <coset/algorithms/detail/key_order.hpp>
#include <coset/core/arena.hpp>

#include <cstddef>
#include <type_traits>

namespace coset::detail {

template <class Value>
inline constexpr std::size_t value_bytes = has_values<Value> ? sizeof(Value) : 0;

/// Row i is `keys[i]` and `values[i]`. Without values, `values` is null.
template <class Key, class Value>
struct Rows {
  Key* keys = nullptr;
  Value* values = nullptr;

  static Rows take(Arena& arena, std::size_t count) {
    Key* const keys = arena.take<Key>(count);
    return {keys, has_values<Value> ? arena.take<Value>(count) : nullptr};
  }

  [[nodiscard]] COSET_INLINE Rows<const Key, const Value> as_const() const { return {keys, values}; }

  /// The rows from `first` on.
  template <class Index>
  [[nodiscard]] COSET_INLINE Rows from(Index first) const {
    return {keys + first, has_values<Value> ? values + first : nullptr};
  }

  COSET_INLINE void copy_row(std::size_t row, Rows<const Key, const Value> source, std::size_t source_row) const {
    keys[row] = source.keys[source_row];
    if constexpr (has_values<Value>) values[row] = source.values[source_row];
  }
};

/// A body for `for_each_index` that copies rows.
template <class Key, class Value>
struct CopyRows {
  Rows<const Key, const Value> from;
  Rows<Key, Value> to;
  COSET_INLINE void operator()(std::size_t row) const { to.copy_row(row, from, row); }
};

/// A sort whose arguments have been checked. `input` and `output` are the same arrays, or do not overlap.
template <class Key, class Value, class Decomposer>
struct SortJob {
  Rows<const Key, const Value> input;
  Rows<Key, Value> output;
  std::size_t count;
  KeyOrder<Key, Decomposer> order;

  [[nodiscard]] bool in_place() const { return input.keys == output.keys; }
};

/// Where a pass over `source` writes: `target` or `spare`, whichever it does not read. If it reads neither, the choice
/// makes the last of `passes_left` passes write to `target`.
template <class Key, class Value>
Rows<Key, Value> next_buffer(const Key* source, Rows<Key, Value> target, Rows<Key, Value> spare, int passes_left) {
  if (source == target.keys) return spare;
  return source == spare.keys || passes_left % 2 == 1 ? target : spare;
}

}  // namespace coset::detail

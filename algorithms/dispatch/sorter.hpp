// Chooses the sort for an execution space and a type of row. A sorter is made from (arena, space, count, inspect_keys),
// and has `run(job)`.
#pragma once

#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/host/parallel_sort.hpp>
#include <coset/algorithms/portable/tiled_sort.hpp>
#include <coset/core/launch.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/device_sort.cuh>
#include <coset/algorithms/cuda/runtime.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail {

/// Moves whole rows in every pass. This form serves GPUs that have no other.
template <class Space, class Key, class Value, class Decomposer>
struct RowSorter : portable::TiledSort<portable::TiledSortTeams<Space>, Key, Value, Decomposer> {
  RowSorter(Arena& arena, const Space& space, std::size_t count, bool inspect_keys)
      : RowSorter::TiledSort(arena, {space}, count, inspect_keys) {}
};

template <class Space, class Key, class Value, class Decomposer>
  requires is_host_space<Space>
struct RowSorter<Space, Key, Value, Decomposer> : host::ParallelSort<Space, Key, Value, Decomposer> {
  RowSorter(Arena& arena, const Space& space, std::size_t count, bool /*inspect_keys*/)
      : RowSorter::ParallelSort(arena, space, count) {}
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Key, class Value, class Decomposer>
class RowSorter<Kokkos::Cuda, Key, Value, Decomposer> {
 public:
  RowSorter(Arena& arena, const Kokkos::Cuda& space, std::size_t count, bool inspect_keys)
      : space_(space),
        sort_(arena, space.cuda_stream(), count, inspect_keys,
              {.shared_bytes = space.cuda_device_prop().sharedMemPerBlockOptin}) {}

  void run(const SortJob<Key, Value, Decomposer>& job) const {
    const gpu::CurrentDevice device(space_.cuda_device());
    sort_.run({{job.input.keys, reinterpret_cast<const Carried*>(job.input.values)},
               {job.output.keys, reinterpret_cast<Carried*>(job.output.values)},
               job.count,
               job.order});
  }

 private:
  /// Values are only moved, so those that are one word share their kernels.
  template <class Word>
  static constexpr bool is_word = sizeof(Value) == sizeof(Word) && alignof(Value) == alignof(Word);
  using Carried = std::conditional_t<is_word<std::uint32_t>, std::uint32_t,
                                     std::conditional_t<is_word<std::uint64_t>, std::uint64_t, Value>>;

  Kokkos::Cuda space_;
  gpu::DeviceSort<Key, Carried, Decomposer> sort_;
};
#endif

/// Larger keys and values stay where they are while their row numbers are sorted, and then move once.
inline constexpr std::size_t max_moved_key_bytes = 32;
inline constexpr std::size_t max_moved_value_bytes = 16;

/// Presents a row number as the key in that row.
template <class Key, class Decomposer>
struct KeyOfRow {
  static constexpr int bits = Decomposer::bits;
  const Key* keys;
  Decomposer decomposer;

  [[nodiscard]] COSET_INLINE std::uint64_t word(std::uint64_t row, int index) const {
    return decomposer.word(keys[row], index);
  }
};

struct NumberRows {
  std::uint64_t* rows;
  COSET_INLINE void operator()(std::size_t row) const { rows[row] = row; }
};

template <class T>
struct GatherRows {
  const std::uint64_t* rows;
  const T* from;
  T* to;
  COSET_INLINE void operator()(std::size_t row) const { to[row] = from[rows[row]]; }
};

template <class Space, class Key, class Value, class Decomposer>
class RowNumberSorter {
 public:
  RowNumberSorter(Arena& arena, const Space& space, std::size_t count, bool inspect_keys)
      : space_(space), inspect_keys_(inspect_keys), rows_(arena.take<std::uint64_t>(count)) {
    const std::size_t gathered = count * greater(moves_keys ? 0 : sizeof(Key), value_bytes<Value>);
    block_ = arena.take<std::byte>(greater(layout_bytes<Inner>(space, count, inspect_keys), gathered));
  }

  void run(const SortJob<Key, Value, Decomposer>& job) const {
    for_each_index(space_, "coset::radix_sort::number", job.count, NumberRows{rows_});
    Arena arena(block_);
    const Inner inner(arena, space_, job.count, inspect_keys_);
    if constexpr (moves_keys) {
      if (!job.in_place()) copy(job.input.keys, job.output.keys, job.count);
      inner.run({{job.output.keys, rows_}, {job.output.keys, rows_}, job.count, job.order});
    } else {
      const KeyOrder<Key, Decomposer>& order = job.order;
      inner.run({{rows_},
                 {rows_},
                 job.count,
                 {{job.input.keys, order.decomposer}, {order.begin, order.end}, order.flip != 0}});
      gather(job.input.keys, job.output.keys, job.count);
    }
    if constexpr (has_values<Value>) gather(job.input.values, job.output.values, job.count);
  }

 private:
  static constexpr bool moves_keys = sizeof(Key) <= max_moved_key_bytes;
  using Inner = std::conditional_t<moves_keys, RowSorter<Space, Key, std::uint64_t, Decomposer>,
                                   RowSorter<Space, std::uint64_t, NoValue, KeyOfRow<Key, Decomposer>>>;

  template <class T>
  void copy(const T* from, T* to, std::size_t count) const {
    for_each_index(space_, "coset::radix_sort::copy", count, CopyRows<T, NoValue>{{from}, {to}});
  }

  template <class T>
  void gather(const T* from, T* to, std::size_t count) const {
    T* const target = from == to ? reinterpret_cast<T*>(block_) : to;
    for_each_index(space_, "coset::radix_sort::gather", count, GatherRows<T>{rows_, from, target});
    if (target != to) copy<T>(target, to, count);
  }

  Space space_;
  bool inspect_keys_;
  std::uint64_t* rows_;
  std::byte* block_;  ///< for the inner sort, and then for gathering
};

template <class Space, class Key, class Value, class Decomposer>
using Sorter =
    std::conditional_t<sizeof(Key) <= max_moved_key_bytes && sizeof(Value) <= max_moved_value_bytes,
                       RowSorter<Space, Key, Value, Decomposer>, RowNumberSorter<Space, Key, Value, Decomposer>>;

}  // namespace coset::detail

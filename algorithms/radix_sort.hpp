// The device-wide stable radix sort.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/host/parallel_sort.hpp>
#include <coset/algorithms/sort_options.hpp>
#include <coset/core/workspace.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <coset/algorithms/cuda/cub_sort.hpp>
#endif

#include <cstddef>

namespace coset {
namespace detail {

template <class Space, class Key, class Value, class Decomposer>
struct Sorter : host::ParallelSort<Space, Key, Value, Decomposer> {
  using host::ParallelSort<Space, Key, Value, Decomposer>::ParallelSort;
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Key, class Value, class Decomposer>
struct Sorter<Kokkos::Cuda, Key, Value, Decomposer> {
  cudaStream_t stream;
  Rows<Key, Value> spare;
  std::size_t bytes;
  std::byte* storage;

  Sorter(Arena& arena, const Kokkos::Cuda& space, std::size_t count)
      : stream(space.cuda_stream()),
        spare(Rows<Key, Value>::take(arena, count)),
        bytes(gpu::cub_sort_bytes<Value>(count)),
        storage(arena.take<std::byte>(bytes)) {}

  void run(const SortJob<Key, Value, Decomposer>& job) const {
    if (job.order.flip != 0) throw std::invalid_argument("coset::radix_sort: CUDA sorts in ascending order only");
    if (job.order.begin < job.order.end) gpu::cub_sort(stream, job, spare, storage, bytes);
  }
};
#endif

}  // namespace detail

/// The size that a sort of `count` keys, or pairs, grows its workspace to.
template <class Key, class Value, class Space>
std::size_t radix_sort_workspace_bytes(const Space& space, std::size_t count, SortOptions /*options*/ = {}) {
  return detail::layout_bytes<detail::Sorter<Space, Key, Value, KeyTraits<Key>>>(space, count);
}

/// Sorts `keys`, and moves `values` with them.
template <class Space, detail::OutputArray<Space> Keys, detail::OutputArray<Space> Values>
void radix_sort(const Space& space, const Keys& keys, const Values& values, Workspace<Space>& workspace,
                SortOptions options = {}) {
  using namespace detail;
  using Key = ItemOf<Keys>;
  constexpr const char* name = "coset::radix_sort";
  require_length(name, "values", values.size(), "keys", keys.size());
  require_bits_within_key(name, options.bits, KeyTraits<Key>::bits);
  require_no_overlap(name,
                     {output_argument("keys", keys), output_argument("values", values), workspace_argument(workspace)});
  if (keys.size() == 0) return;
  lay_out<Sorter<Space, Key, ItemOf<Values>, KeyTraits<Key>>>(space, workspace, space, keys.size())
      .run({{keys.data(), values.data()},
            {keys.data(), values.data()},
            keys.size(),
            {{}, options.bits, options.descending},
            options.inspect_keys});
}

}  // namespace coset

#include <coset/algorithms/cuda/check.hpp>
#include <coset/algorithms/cuda/copy_rows.hpp>
#include <coset/algorithms/cuda/cub_sort.hpp>

#include <cub/device/device_radix_sort.cuh>

namespace coset::detail::gpu {
namespace {

using Key = std::uint32_t;

template <class Value>
using Job = SortJob<Key, Value, KeyTraits<Key>>;

/// As always in CUB, a null `storage` only asks for `bytes`.
template <class Value>
void sort_out_of_place(cudaStream_t stream, const Job<Value>& job, std::byte* storage, std::size_t& bytes) {
  if constexpr (has_values<Value>) {
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, job.input.keys, job.output.keys, job.input.values,
                                          job.output.values, job.count, job.order.begin, job.order.end, stream));
  } else {
    check(cub::DeviceRadixSort::SortKeys(storage, bytes, job.input.keys, job.output.keys, job.count, job.order.begin,
                                         job.order.end, stream));
  }
}

/// Takes its spare rows from `storage`, as CUB itself does out of place.
template <class Value>
void sort_in_place(cudaStream_t stream, const Job<Value>& job, std::byte* storage, std::size_t bytes) {
  Arena arena(storage);
  const auto spare = Rows<Key, Value>::take(arena, job.count);
  storage += arena.bytes();
  bytes -= arena.bytes();
  cub::DoubleBuffer<Key> keys(job.output.keys, spare.keys);
  if constexpr (has_values<Value>) {
    cub::DoubleBuffer<Value> values(job.output.values, spare.values);
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, job.count, job.order.begin, job.order.end,
                                          stream));
  } else {
    check(cub::DeviceRadixSort::SortKeys(storage, bytes, keys, job.count, job.order.begin, job.order.end, stream));
  }
  if (keys.Current() == spare.keys) copy_rows(stream, spare.as_const(), job.output, job.count);
}

}  // namespace

template <class Value>
std::size_t cub_sort_bytes(std::size_t count) {
  std::size_t bytes = 0;
  sort_out_of_place<Value>(nullptr, {{}, {}, count, {{}, {}, false}}, nullptr, bytes);
  // For one tile CUB asks for next to nothing, having no use for spare rows of its own.
  Arena spare;
  Rows<Key, Value>::take(spare, count);
  return greater(bytes, spare.bytes() + Arena::alignment);
}

template <class Value>
void cub_sort(cudaStream_t stream, const Job<Value>& job, std::byte* storage, std::size_t storage_bytes) {
  if (job.in_place()) {
    sort_in_place(stream, job, storage, storage_bytes);
  } else {
    sort_out_of_place(stream, job, storage, storage_bytes);
  }
}

template std::size_t cub_sort_bytes<NoValue>(std::size_t);
template std::size_t cub_sort_bytes<std::uint32_t>(std::size_t);
template void cub_sort(cudaStream_t, const Job<NoValue>&, std::byte*, std::size_t);
template void cub_sort(cudaStream_t, const Job<std::uint32_t>&, std::byte*, std::size_t);

}  // namespace coset::detail::gpu

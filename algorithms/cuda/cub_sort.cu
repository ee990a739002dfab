#include <coset/algorithms/cuda/check.hpp>
#include <coset/algorithms/cuda/cub_sort.hpp>

#include <cub/device/device_radix_sort.cuh>

namespace coset::detail::gpu {
namespace {

using Key = std::uint32_t;

template <class Value>
void call_cub(cudaStream_t stream, std::byte* storage, std::size_t& bytes, cub::DoubleBuffer<Key>& keys,
              cub::DoubleBuffer<Value>& values, std::size_t count, BitRange bits) {
  check(cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, count, bits.begin, bits.end, stream),
        "coset::radix_sort");
}

}  // namespace

template <class Value>
std::size_t cub_sort_bytes(std::size_t count) {
  cub::DoubleBuffer<Key> keys;
  cub::DoubleBuffer<Value> values;
  std::size_t bytes = 0;
  call_cub(nullptr, nullptr, bytes, keys, values, count, {0, 32});
  return bytes;
}

template <class Value>
void cub_sort(cudaStream_t stream, const SortJob<Key, Value, KeyTraits<Key>>& job, Rows<Key, Value> spare,
              std::byte* storage, std::size_t storage_bytes) {
  cub::DoubleBuffer<Key> keys(job.output.keys, spare.keys);
  cub::DoubleBuffer<Value> values(job.output.values, spare.values);
  call_cub(stream, storage, storage_bytes, keys, values, job.count, {job.order.begin, job.order.end});
  if (keys.Current() == job.output.keys) return;
  check(cudaMemcpyAsync(job.output.keys, spare.keys, job.count * sizeof(Key), cudaMemcpyDefault, stream),
        "coset::radix_sort");
  check(cudaMemcpyAsync(job.output.values, spare.values, job.count * sizeof(Value), cudaMemcpyDefault, stream),
        "coset::radix_sort");
}

template std::size_t cub_sort_bytes<Key>(std::size_t);
template void cub_sort(cudaStream_t, const SortJob<Key, Key, KeyTraits<Key>>&, Rows<Key, Key>, std::byte*, std::size_t);

}  // namespace coset::detail::gpu

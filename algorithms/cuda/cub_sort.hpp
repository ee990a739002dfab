// CUB's radix sort, compiled once for the rows on which it is the fastest: 32-bit unsigned keys with 32-bit values, in
// ascending order.
#pragma once

#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/algorithms/detail/rows.hpp>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail::gpu {

/// Queues a copy on `stream`. A sort ends with one if its rows are not yet in the output.
template <class Key, class Value>
void copy_rows(cudaStream_t stream, Rows<const Key, const Value> from, Rows<Key, Value> to, std::size_t count) {
  check(cudaMemcpyAsync(to.keys, from.keys, count * sizeof(Key), cudaMemcpyDefault, stream));
  if constexpr (has_values<Value>) {
    check(cudaMemcpyAsync(to.values, from.values, count * sizeof(Value), cudaMemcpyDefault, stream));
  }
}

using CubJob = SortJob<std::uint32_t, std::uint32_t, KeyTraits<std::uint32_t>>;

template <class Job>
inline constexpr bool has_cub_sort = std::is_same_v<Job, CubJob>;

/// CUB gets at most this many rows, since with 64-bit offsets it would be no faster than our own sort.
inline constexpr std::size_t max_cub_count = INT_MAX;

/// The storage that `cub_sort` needs, in place or not, for any bit range.
std::size_t cub_sort_bytes(std::size_t count);

/// Requires ascending order and a bit range that is not empty.
void cub_sort(cudaStream_t stream, const CubJob& job, std::byte* storage, std::size_t storage_bytes);

}  // namespace coset::detail::gpu

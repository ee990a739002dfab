// CUB's radix sort, compiled once for the types where it is the fastest: 32-bit unsigned keys, ascending, alone or with
// 32-bit values.
#pragma once

#include <coset/algorithms/detail/rows.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

/// The temporary storage that `cub_sort` needs beside its spare rows, for any bit range.
template <class Value>
std::size_t cub_sort_bytes(std::size_t count);

/// Sorts `job` by `bits`, which is not empty. `spare` is the start of a block of `bytes` that holds the spare rows, and
/// after them `storage`.
template <class Value>
void cub_sort(cudaStream_t stream, const SortJob<std::uint32_t, Value, KeyTraits<std::uint32_t>>& job,
              Rows<std::uint32_t, Value> spare, std::byte* storage, std::size_t storage_bytes);

}  // namespace coset::detail::gpu

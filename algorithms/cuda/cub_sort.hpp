// CUB's radix sort, compiled once for 32-bit unsigned keys in ascending order, alone or with 32-bit values.
#pragma once

#include <coset/algorithms/detail/rows.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail::gpu {

template <class Key, class Value, class Decomposer>
inline constexpr bool has_cub_sort = std::is_same_v<Key, std::uint32_t> && std::is_same_v<Decomposer, KeyTraits<Key>> &&
                                     (std::is_same_v<Value, NoValue> || std::is_same_v<Value, std::uint32_t>);

/// The storage that `cub_sort` needs, in place or not, for any bit range.
template <class Value>
std::size_t cub_sort_bytes(std::size_t count);

/// Requires ascending order and a bit range that is not empty.
template <class Value>
void cub_sort(cudaStream_t stream, const SortJob<std::uint32_t, Value, KeyTraits<std::uint32_t>>& job,
              std::byte* storage, std::size_t storage_bytes);

}  // namespace coset::detail::gpu

#pragma once

#include <coset/algorithms/cuda/check.hpp>
#include <coset/algorithms/detail/rows.hpp>

#include <cstddef>

namespace coset::detail::gpu {

template <class Key, class Value>
void copy_rows(cudaStream_t stream, Rows<const Key, const Value> from, Rows<Key, Value> to, std::size_t count) {
  check(cudaMemcpyAsync(to.keys, from.keys, count * sizeof(Key), cudaMemcpyDefault, stream));
  if constexpr (has_values<Value>) {
    check(cudaMemcpyAsync(to.values, from.values, count * sizeof(Value), cudaMemcpyDefault, stream));
  }
}

}  // namespace coset::detail::gpu

// What the forms of reduce-by-key share. A job is a RunJob, or has the same members.
#pragma once

#include <coset/algorithms/detail/key_order.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

template <class Key, class Value, class Result, class Op, class Order>
struct RunJob {
  const Key* keys;
  const Value* values;
  Key* run_keys;
  Result* run_values;
  std::size_t capacity;  ///< of `run_keys` and `run_values`
  std::uint64_t* run_count;
  Op op;
  Order order;

  [[nodiscard]] COSET_INLINE bool starts_run(std::size_t row) const {
    const bool same = order.equal(keys[row], keys[row == 0 ? 0 : row - 1]);
    return row == 0 || !same;
  }
};

template <class Result>
struct ChunkRuns {
  std::uint32_t started;  ///< runs that start in the chunk
  bool continues;         ///< whether its first row belongs to an earlier run
  std::uint64_t earlier;  ///< runs that start before it
  Result lead;            ///< its rows of that earlier run, combined
};

}  // namespace coset::detail

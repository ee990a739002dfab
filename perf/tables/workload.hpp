// The tables that the suite groups: one key column or three, and a float64 value.
#pragma once

#include <coset/algorithms/table.hpp>
#include <coset/core/bits.hpp>
#include <coset/core/launch.hpp>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace coset::perf {

/// Each row draws a group number at random, or with a group for each row, from a random permutation.
enum class Keys : std::uint8_t {
  one,       ///< the number, as an int64
  three,     ///< its three digits, as an int64 and two int32
  scattered  ///< a hash of the number, which takes all 64 bits
};

struct FillRows {
  Keys keys;
  std::uint64_t rows;
  std::uint64_t groups;
  std::uint64_t base;  ///< of the three digits
  int half_bits;       ///< of a row number, rounded up
  std::int64_t* first;
  std::int32_t* middle;
  std::int32_t* last;
  double* values;

  /// A Feistel network, applied until it gives a row number again.
  [[nodiscard]] COSET_INLINE std::uint64_t shuffled(std::uint64_t row) const {
    const std::uint64_t mask = (std::uint64_t{1} << half_bits) - 1;
    do {
      for (int round = 1; round <= 4; ++round) {
        row = (row & mask) << half_bits | ((row >> half_bits ^ detail::mix_bits((row & mask) << 3 | round)) & mask);
      }
    } while (row >= rows);
    return row;
  }

  COSET_INLINE void operator()(std::size_t row) const {
    const std::uint64_t group = groups == rows ? shuffled(row) : detail::mix_bits(row + 1) % groups;
    values[row] = static_cast<double>(detail::mix_bits(~row) >> 11) * 0x1p-53;
    if (keys != Keys::three) {
      first[row] = static_cast<std::int64_t>(keys == Keys::one ? group : detail::mix_bits(group));
      return;
    }
    first[row] = static_cast<std::int64_t>(group / base / base);
    middle[row] = static_cast<std::int32_t>(group / base % base);
    last[row] = static_cast<std::int32_t>(group % base);
  }
};

template <class Space>
Table<Space> make_workload(const Space& space, Keys keys, std::size_t rows, std::size_t groups) {
  using enum ColumnType;
  const bool has_three = keys == Keys::three;
  const Table<Space> table(space,
                           has_three ? Schema{{"a", int64}, {"b", int32}, {"c", int32}, {"x", float64}}
                                     : Schema{{"a", int64}, {"x", float64}},
                           rows);
  const auto digits = [&](const char* name) {
    return has_three ? table.template column<std::int32_t>(name).data() : nullptr;
  };
  detail::for_each_index(
      space, "workload", rows,
      FillRows{keys, rows, groups, static_cast<std::uint64_t>(std::ceil(std::cbrt(groups))),
               (static_cast<int>(std::bit_width(rows)) + 1) / 2, table.template column<std::int64_t>("a").data(),
               digits("b"), digits("c"), table.template column<double>("x").data()});
  table.wait();
  return table;
}

}  // namespace coset::perf

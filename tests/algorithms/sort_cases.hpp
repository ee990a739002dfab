// Inputs to a device-wide sort across size, entropy, bit range and direction, each with its answer.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "arrays.hpp"
#include "keys.hpp"

namespace coset::test {

template <class Key, class Value>
struct SortCase {
  SortOptions options;
  bool in_place;
  std::vector<Key> keys;
  std::vector<Value> values;
  std::vector<Key> sorted_keys;
  std::vector<Value> sorted_values;
};

template <class Key, class Value>
void for_each_sort_case(const std::vector<std::size_t>& counts,
                        const std::function<void(const SortCase<Key, Value>&)>& check) {
  std::uint64_t seed = 1000 * sizeof(Key) + 100 * sizeof(Value);
  for (const std::size_t count : counts) {
    for (const Pattern pattern : all_patterns) {
      SortCase<Key, Value> test{random_options<Key>(++seed),
                                false,
                                make_keys<Key>(count, pattern, seed),
                                make_keys<Value>(count, Pattern::uniform, ~seed),
                                {},
                                {}};
      if (count == counts.back()) test.options.bits = {};  // A random range would often miss what a pattern is for.
      INFO(describe(pattern, count, test.options), ", keys of ", sizeof(Key), " bytes, values of ", sizeof(Value));
      const std::vector<std::size_t> rows = sorted_rows(test.keys, count, test.options);
      test.sorted_keys = gathered(test.keys, rows);
      test.sorted_values = gathered(test.values, rows);
      for (const bool in_place : {false, true}) {
        CAPTURE(in_place);
        test.in_place = in_place;
        check(test);
      }
    }
  }
}

/// The arrays of a case on `Space`. In place, the outputs are the inputs.
template <class Space, class Key, class Value>
struct SortArrays {
  Array<Key, Space> keys;
  Array<Value, Space> values;
  Array<Key, Space> sorted_keys;
  Array<Value, Space> sorted_values;

  SortArrays(const Space& space, const SortCase<Key, Value>& test)
      : keys(upload(space, test.keys)),
        values(upload(space, test.values)),
        sorted_keys(test.in_place ? keys : upload(space, std::vector<Key>(test.keys.size()))),
        sorted_values(test.in_place ? values : upload(space, std::vector<Value>(test.keys.size()))) {}

  void check(const Space& space, const SortCase<Key, Value>& test, bool with_values) const {
    CHECK(same_bytes(download(space, sorted_keys), test.sorted_keys));
    if (with_values) CHECK(same_bytes(download(space, sorted_values), test.sorted_values));
    if (test.in_place) return;
    CHECK(same_bytes(download(space, keys), test.keys));
    CHECK(same_bytes(download(space, values), test.values));
  }
};

}  // namespace coset::test

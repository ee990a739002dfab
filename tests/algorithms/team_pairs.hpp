// Tiles of keys with their first positions as values, for the tests of team sorts and selections.
#pragma once

#include <coset/algorithms/decomposer.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "keys.hpp"
#include "team_runner.hpp"

namespace coset::test {

/// `keys` and `values` go through the form for pairs, and `alone` through the form for keys.
template <class Key, int N>
struct PairsThread {
  Key keys[N];
  int values[N];
  Key alone[N];
  int ranks[N];
  int result;
};

template <class Key, int N>
std::vector<PairsThread<Key, N>> deal(const std::vector<Key>& keys) {
  std::vector<PairsThread<Key, N>> threads(keys.size() / N);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    threads[i / N].keys[i % N] = threads[i / N].alone[i % N] = keys[i];
    threads[i / N].values[i % N] = static_cast<int>(i);
  }
  return threads;
}

/// The positions that do not hold the item from `rows`, or past the end of `rows` their own.
template <class Key, int N>
int misplaced(const std::vector<PairsThread<Key, N>>& threads, const std::vector<Key>& keys,
              const std::vector<std::size_t>& rows) {
  int wrong = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const PairsThread<Key, N>& thread = threads[i / N];
    const std::size_t row = i < rows.size() ? rows[i] : i;
    wrong += thread.values[i % N] != static_cast<int>(row) || !same_bytes(thread.keys[i % N], keys[row]) ||
             !same_bytes(thread.alone[i % N], keys[row]);
  }
  return wrong;
}

/// Orders positive integers, and counts the times that it is shown another.
struct Watchful {
  static constexpr int bits = 32;
  int* poison_seen;

  [[nodiscard]] COSET_INLINE std::uint64_t word(int key, int /*index*/) const {
    if (key <= 0) ++*poison_seen;
    return key;
  }
  COSET_INLINE bool operator()(int a, int b) const { return word(a, 0) < word(b, 0); }
};

}  // namespace coset::test

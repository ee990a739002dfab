#include <doctest/doctest.h>
#include <coset/algorithms/merge_rank.hpp>
#include <coset/algorithms/team_merge_sort.hpp>
#include <coset/algorithms/team_radix_sort.hpp>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <vector>

#include "team_pairs.hpp"

namespace coset::test {
namespace {

/// Compares by the remainder, so that keys which differ can tie.
struct ByRemainder {
  template <class Key>
  COSET_INLINE bool operator()(Key a, Key b) const {
    return a % 61 < b % 61;
  }
};

template <class Key, int N>
struct MergeSort {
  int valid;

  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return team_merge_sort_scratch_bytes<Team, Key, int, N>(size);
  }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, PairsThread<Key, N>& mine) const {
    team_merge_sort(team, scratch, mine.alone, ByRemainder(), valid);
    team_merge_sort_pairs(team, scratch, mine.keys, mine.values, ByRemainder(), valid);
  }
};

template <class Key, int N>
void check_merge_sort() {
  for_each_team<PairsThread<Key, N>, MergeSort<Key, N>>([](auto run, int size) {
    for (const int valid : valid_counts(size * N)) {
      CAPTURE(valid);
      const auto keys = make_keys<Key>(size * N, valid % 3 == 0 ? Pattern::few : Pattern::uniform, valid);
      auto threads = deal<Key, N>(keys);
      run({valid}, threads);
      const auto less = [&](std::size_t a, std::size_t b) { return ByRemainder()(keys[a], keys[b]); };
      CHECK(misplaced(threads, keys, stable_order(std::min(valid, size * N), less)) == 0);
    }
  });
}

TEST_CASE("the team merge sort matches std::stable_sort") {
  check_merge_sort<std::uint32_t, 4>();
  check_merge_sort<std::uint64_t, 3>();
}

template <class Key, int N>
struct RadixSort {
  SortOptions options;
  int valid;

  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return team_radix_sort_scratch_bytes<Team, Key, int, N>(size);
  }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, PairsThread<Key, N>& mine) const {
    team_radix_sort(team, scratch, mine.alone, options, valid);
    team_radix_sort_pairs(team, scratch, mine.keys, mine.values, options, valid);
  }
};

template <class Key, int N>
void check_radix_sort(int largest) {
  std::uint64_t seed = 0;
  const auto check = [&](Runner<PairsThread<Key, N>, RadixSort<Key, N>> run, int size) {
    for (const int valid : valid_counts(size * N)) {
      const Pattern pattern = all_patterns[++seed % std::size(all_patterns)];
      const SortOptions options = random_options<Key>(seed);
      INFO(describe(pattern, valid, options));
      const auto keys = make_keys<Key>(size * N, pattern, seed);
      auto threads = deal<Key, N>(keys);
      run({options, valid}, threads);
      CHECK(misplaced(threads, keys, sorted_rows(keys, std::min(valid, size * N), options)) == 0);
    }
  };
  for_each_team<PairsThread<Key, N>, RadixSort<Key, N>>(check, largest);
}

TEST_CASE("the team radix sort matches std::stable_sort") {
  check_radix_sort<std::int16_t, 4>(largest_team);
  check_radix_sort<float, 1>(256);
  check_radix_sort<Limbs<std::uint32_t, 3>, 3>(100);
}

/// The two sorts take `keys` with `values`, and `alone` with `ranks`.
struct WatchedSorts {
  int valid;

  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return std::max(team_merge_sort_scratch_bytes<Team, int, int, 4>(size),
                    team_radix_sort_scratch_bytes<Team, int, int, 4>(size));
  }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, PairsThread<int, 4>& mine) const {
    for (int i = 0; i < 4; ++i) mine.ranks[i] = mine.values[i];
    team_merge_sort_pairs(team, scratch, mine.keys, mine.values, Watchful{&mine.result}, valid);
    team_radix_sort_pairs(team, scratch, mine.alone, mine.ranks, {}, valid, Watchful{&mine.result});
  }
};

TEST_CASE("the largest key sorts ahead of the items that are not valid, and nothing looks at those") {
  const auto check = [](Runner<PairsThread<int, 4>, WatchedSorts> run, int size) {
    std::vector<int> keys{INT_MAX, 1, INT_MAX};
    keys.resize(static_cast<std::size_t>(size) * 4, -1);
    auto threads = deal<int, 4>(keys);
    run({3}, threads);
    CHECK(misplaced(threads, keys, {1, 0, 2}) == 0);
    for (const auto& thread : threads) {
      CHECK(thread.result == 0);
      CHECK(std::equal(thread.ranks, thread.ranks + 4, thread.values));
    }
  };
  for_each_team<PairsThread<int, 4>, WatchedSorts>(check, 100);
}

TEST_CASE("merge_rank places keys as std::inplace_merge does") {
  for (const int count : {1, 2, 7, 64, 100}) {
    for (const int run : {1, 3, 16, 50, 100, INT_MAX}) {
      auto keys = make_keys<std::uint8_t>(count, Pattern::uniform, count);
      const auto at = [&](auto& items, std::int64_t position) {
        return items.begin() + std::min<std::int64_t>(position, count);
      };
      for (std::int64_t first = 0; first < count; first += run)
        std::sort(at(keys, first), at(keys, first + run), ByRemainder());
      auto expected = keys;
      for (std::int64_t first = 0; first < count; first += std::int64_t{2} * run) {
        std::inplace_merge(at(expected, first), at(expected, first + run), at(expected, first + run + run),
                           ByRemainder());
      }
      std::vector<std::uint8_t> merged(count);
      for (int i = 0; i < count; ++i) merged.at(merge_rank(keys.data(), count, run, i, ByRemainder())) = keys[i];
      CHECK(merged == expected);
    }
  }
}

}  // namespace
}  // namespace coset::test

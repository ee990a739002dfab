#include <doctest/doctest.h>
#include <coset/algorithms/team_top_k.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "team_pairs.hpp"

namespace coset::test {
namespace {

template <class Key, int N>
struct TopK {
  int k;
  TopKOptions options;
  int valid;

  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return team_top_k_scratch_bytes<Team, Key, int, N>(size);
  }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, PairsThread<Key, N>& mine) const {
    mine.result = team_top_k_ranks(team, scratch, mine.keys, mine.ranks, k, options, valid);
    mine.result += team_top_k(team, scratch, mine.alone, k, options, valid);
    mine.result += team_top_k_pairs(team, scratch, mine.keys, mine.values, k, options, valid);
  }
};

template <class Key, int N>
void check_top_k(int largest) {
  std::uint64_t seed = 0;
  const auto check = [&](Runner<PairsThread<Key, N>, TopK<Key, N>> run, int size) {
    for (const int valid : valid_counts(size * N)) {
      const int count = std::min(valid, size * N);
      const int some_k[] = {count / 2, 1, count / 7, count - 1, count + 5, 0, count * 4 / 5, -3, count / 3};
      const int k = some_k[++seed % std::size(some_k)];
      const Pattern pattern = all_patterns[seed % std::size(all_patterns)];
      const SortOptions order = random_options<Key>(seed);
      INFO(k, " of ", describe(pattern, count, order));
      const auto keys = make_keys<Key>(size * N, pattern, seed);
      auto threads = deal<Key, N>(keys);
      run({k, {.smallest = !order.descending, .bits = order.bits}, valid}, threads);

      const int selected = std::clamp(k, 0, count);
      std::vector<std::size_t> rows = sorted_rows(keys, count, order);
      std::sort(rows.begin(), rows.begin() + selected);
      std::sort(rows.begin() + selected, rows.end());
      CHECK(misplaced(threads, keys, rows) == 0);
      int wrong = 0;
      for (int i = 0; i < count; ++i) wrong += threads[rows[i] / N].ranks[rows[i] % N] != i;
      for (const auto& thread : threads) wrong += thread.result != 3 * selected;
      CHECK(wrong == 0);
    }
  };
  for_each_team<PairsThread<Key, N>, TopK<Key, N>>(check, largest);
}

TEST_CASE("the team top-k takes the start of a stable sort, in input order") {
  check_top_k<std::int16_t, 4>(largest_team);
  check_top_k<Limbs<std::uint32_t, 3>, 3>(100);
}

struct WatchedTopK {
  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return team_top_k_scratch_bytes<Team, int, void, 2>(size);
  }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, PairsThread<int, 2>& mine) const {
    team_top_k(team, scratch, mine.keys, 1, {}, team.team_size() + 1, Watchful{&mine.result});
  }
};

TEST_CASE("the team top-k does not look at items that are not valid") {
  for_each_team<PairsThread<int, 2>, WatchedTopK>([](auto run, int size) {
    std::vector<int> keys(static_cast<std::size_t>(size) * 2, -1);
    for (int i = 0; i <= size; ++i) keys[i] = i + 1;
    auto threads = deal<int, 2>(keys);
    run({}, threads);
    CHECK(threads[0].keys[0] == size + 1);
    CHECK(std::none_of(threads.begin(), threads.end(), [](const auto& thread) { return thread.result != 0; }));
  });
}

}  // namespace
}  // namespace coset::test

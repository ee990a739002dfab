#include <doctest/doctest.h>
#include <coset/algorithms/team_reduce.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "affine.hpp"
#include "team_runner.hpp"

namespace coset::test {
namespace {

/// A record that is no whole number of words, under an operator that does not commute.
struct Span {
  std::uint8_t first;
  std::uint8_t last;
  std::uint8_t sum;
  bool operator==(const Span&) const = default;
};

struct Join {
  COSET_INLINE Span operator()(Span a, Span b) const {
    return {a.first, b.last, static_cast<std::uint8_t>(a.sum + b.sum)};
  }
};

void fill(Affine& item, std::mt19937_64& random) { item = {random() | 1, random()}; }
void fill(std::uint32_t& item, std::mt19937_64& random) { item = static_cast<std::uint32_t>(random()); }
void fill(std::uint64_t& item, std::mt19937_64& random) { item = random(); }
void fill(Span& item, std::mt19937_64& random) {
  const auto byte = static_cast<std::uint8_t>(random());
  item = {byte, byte, byte};
}

/// Each scan works on its own copy of the tile. The two with a prefix are consecutive tiles of one sequence.
enum Scan : std::uint8_t { inclusive, exclusive, first_with_prefix, second_with_prefix, scans };

template <class T, int N>
struct ScanThread {
  T items[scans][N];
  T aggregates[scans];
  T reduced;
  int prefix_calls;
};

template <class T, int N, class Op>
struct AllScans {
  T initial;
  int valid;

  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return std::max(team_scan_scratch_bytes<Team, T>(size), team_reduce_scratch_bytes<Team, T>(size));
  }

  struct RunningTotal {
    T total;
    int calls;
    COSET_INLINE T operator()(const T& aggregate) {
      const T before = total;
      total = Op()(total, aggregate);
      ++calls;
      return before;
    }
  };

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, ScanThread<T, N>& mine) const {
    RunningTotal prefix{initial, 0};
    mine.reduced = team_reduce(team, scratch, mine.items[inclusive], Op(), valid);
    mine.aggregates[inclusive] = team_inclusive_scan(team, scratch, mine.items[inclusive], Op(), valid);
    mine.aggregates[exclusive] = team_exclusive_scan(team, scratch, mine.items[exclusive], initial, Op(), valid);
    mine.aggregates[first_with_prefix] =
        team_exclusive_scan_with_prefix(team, scratch, mine.items[first_with_prefix], prefix, Op(), valid);
    mine.aggregates[second_with_prefix] =
        team_inclusive_scan_with_prefix(team, scratch, mine.items[second_with_prefix], prefix, Op(), valid);
    mine.prefix_calls = prefix.calls;
  }
};

template <class T, int N, class Op>
void check_scans(Runner<ScanThread<T, N>, AllScans<T, N, Op>> run, int size, int valid) {
  CAPTURE(valid);
  std::mt19937_64 random(size + valid % 1000);
  T initial{};
  fill(initial, random);
  std::vector<T> tile(static_cast<std::size_t>(size) * N);
  std::vector<ScanThread<T, N>> threads(size);
  for (int i = 0; i < size * N; ++i) {
    fill(tile[i], random);
    for (auto& items : threads[i / N].items) items[i % N] = tile[i];
  }
  run({initial, valid}, threads);

  const auto end = tile.begin() + std::min(valid, size * N);
  const T total = valid > 0 ? std::accumulate(tile.begin() + 1, end, tile[0], Op()) : initial;
  std::vector<std::vector<T>> expected(scans, tile);
  std::inclusive_scan(tile.begin(), end, expected[inclusive].begin(), Op());
  std::exclusive_scan(tile.begin(), end, expected[exclusive].begin(), initial, Op());
  expected[first_with_prefix] = expected[exclusive];
  std::inclusive_scan(tile.begin(), end, expected[second_with_prefix].begin(), Op(), Op()(initial, total));

  int wrong_items = 0;
  int wrong_totals = 0;
  int prefix_calls = 0;
  for (int rank = 0; rank < size; ++rank) {
    const ScanThread<T, N>& thread = threads[rank];
    for (int scan = 0; scan < scans; ++scan) {
      wrong_items += !std::equal(thread.items[scan], thread.items[scan] + N, expected[scan].begin() + rank * N);
      wrong_totals += valid > 0 && !(thread.aggregates[scan] == total && thread.reduced == total);
    }
    prefix_calls += thread.prefix_calls;
  }
  CHECK(wrong_items == 0);
  CHECK(wrong_totals == 0);
  CHECK(prefix_calls == (valid > 0 ? 2 : 0));
}

template <class T, int N, class Op>
void check_scans_on_every_team() {
  for_each_team<ScanThread<T, N>, AllScans<T, N, Op>>([](auto run, int size) {
    for (const int valid : valid_counts(size * N)) check_scans<T, N, Op>(run, size, valid);
  });
}

TEST_CASE("sums of integers match the standard library") {
  check_scans_on_every_team<std::uint32_t, 1, Sum>();
  check_scans_on_every_team<std::uint64_t, 2, Sum>();
}

TEST_CASE("scans of records keep the order of an operator that does not commute") {
  check_scans_on_every_team<Affine, 3, Compose>();
  check_scans_on_every_team<Span, 4, Join>();
}

struct Promoting {
  COSET_INLINE int operator()(std::uint8_t a, std::uint8_t b) const { return a + b; }
};

TEST_CASE("an operator may return a wider type than its items") {
  std::uint8_t items[3] = {200, 100, 1};
  SimulatedTeam::run(1, [&](const SimulatedTeam& team) {
    std::vector<std::uint64_t> scratch(team_scan_scratch_bytes<SimulatedTeam, std::uint8_t>(team.team_size()) / 8);
    CHECK(team_exclusive_scan(team, scratch.data(), items, 7, Promoting()) == 45);
  });
  CHECK(std::vector(items, items + 3) == std::vector<std::uint8_t>{7, 207, 51});
}

struct WatchedThread {
  int items[3];
  int poison_seen;
};

/// Valid items are positive, and the others are poison.
struct WatchedScans {
  int valid;

  template <class Team>
  static std::size_t scratch_bytes(int size) {
    return team_scan_scratch_bytes<Team, int>(size);
  }

  struct Max {
    int* poison_seen;
    COSET_INLINE int operator()(int a, int b) const {
      if (a <= 0 || b <= 0) ++*poison_seen;
      return a < b ? b : a;
    }
  };

  template <class Team>
  COSET_INLINE void operator()(const Team& team, void* scratch, WatchedThread& mine) const {
    const Max max{&mine.poison_seen};
    const int total = team_reduce(team, scratch, mine.items, max, valid);
    team_inclusive_scan(team, scratch, mine.items, max, valid);
    team_exclusive_scan(team, scratch, mine.items, total, max, valid);
  }
};

TEST_CASE("no operator sees an item that is not valid") {
  for_each_team<WatchedThread, WatchedScans>([](auto run, int size) {
    for (const int valid : valid_counts(size * 3)) {
      std::vector<WatchedThread> threads(size);
      for (int i = 0; i < size * 3; ++i) threads[i / 3].items[i % 3] = i < valid ? i + 1 : -1;
      run({valid}, threads);
      CHECK(std::none_of(threads.begin(), threads.end(), [](const auto& thread) { return thread.poison_seen != 0; }));
    }
  });
}

}  // namespace
}  // namespace coset::test

// Each team holds one row of a table in registers. It picks the row's largest numbers, sorts them, and sums them up.
#include <Kokkos_Core.hpp>
#include <coset/algorithms/team_merge_sort.hpp>
#include <coset/algorithms/team_scan.hpp>
#include <coset/algorithms/team_top_k.hpp>

#include <algorithm>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

using Space = Kokkos::DefaultExecutionSpace;
using Policy = Kokkos::TeamPolicy<Space>;
using Team = Policy::member_type;
using Table = Kokkos::View<int**, Kokkos::LayoutRight>;

constexpr int items = 8;  // for each thread
constexpr int k = 4;

struct Greater {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a > b; }
};

struct SumsOfLargest {
  Table numbers;
  Table sums;
  std::size_t scratch_bytes;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    void* const scratch = team.team_shmem().get_shmem(scratch_bytes);
    const int row = team.league_rank();
    const int valid = static_cast<int>(numbers.extent(1));
    const int first = team.team_rank() * items;
    int own[items] = {};
    for (int i = 0; i < items; ++i) {
      if (first + i < valid) own[i] = numbers(row, first + i);
    }

    const int taken = coset::team_top_k(team, scratch, own, k, {}, valid);
    coset::team_merge_sort(team, scratch, own, Greater(), taken);
    coset::team_inclusive_scan(team, scratch, own, coset::Sum(), taken);

    for (int i = 0; i < items; ++i) {
      if (first + i < taken) sums(row, first + i) = own[i];
    }
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int team_size = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible ? 1 : 128;
  const int rows = 3;
  const int columns = team_size * items - 1;  // A tile need not be full.

  const Table numbers("numbers", rows, columns);
  const auto host_numbers = Kokkos::create_mirror_view(numbers);
  std::mt19937 random(1);
  std::generate_n(host_numbers.data(), host_numbers.size(), [&] { return static_cast<int>(random() % 1000); });
  Kokkos::deep_copy(numbers, host_numbers);

  // One block of scratch serves all three in turn.
  const std::size_t bytes = std::max({coset::team_top_k_scratch_bytes<Team, int, void, items>(team_size),
                                      coset::team_merge_sort_scratch_bytes<Team, int, void, items>(team_size),
                                      coset::team_scan_scratch_bytes<Team, int>(team_size)});
  const Table sums("sums", rows, k);
  Kokkos::parallel_for("sums of largest", Policy(rows, team_size).set_scratch_size(0, Kokkos::PerTeam(bytes)),
                       SumsOfLargest{numbers, sums, bytes});

  const auto host_sums = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums);
  bool right = true;
  for (int row = 0; row < rows; ++row) {
    std::vector<int> expected(&host_numbers(row, 0), &host_numbers(row, 0) + columns);
    std::sort(expected.begin(), expected.end(), std::greater<>());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    for (int i = 0; i < k; ++i) {
      std::cout << host_sums(row, i) << (i + 1 < k ? ' ' : '\n');
      right = right && host_sums(row, i) == expected[i];
    }
  }
  return right ? 0 : 1;
}

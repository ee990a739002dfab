// The GPU sorts, with their limits lowered so that small inputs take every path.
#include <doctest/doctest.h>
#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/dispatch/sorter.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "simulated_team.hpp"
#include "sort_cases.hpp"

namespace coset::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// `Sort` is made from (arena, where, count, inspect_keys, limits).
template <class Sort, class Key, class Value, class Space, class Where, class Limits>
void check_form(const Space& space, const Where& where, const Limits& limits, const std::vector<std::size_t>& counts) {
  Workspace<Space> workspace;
  for_each_sort_case<Key, Value>(counts, [&](const SortCase<Key, Value>& test) {
    const SortArrays arrays(space, test);
    const std::size_t count = test.keys.size();
    detail::lay_out<Sort>(space, workspace, where, count, true, limits)
        .run({detail::rows_of(arrays.keys, arrays.values).as_const(),
              detail::rows_of(arrays.sorted_keys, arrays.sorted_values),
              count,
              {{}, test.options.bits, test.options.descending}});
    arrays.check(space, test, true);
  });
}

template <class Key, class Value, class Teams>
void check_portable(const Teams& teams, const std::vector<std::size_t>& counts) {
  constexpr std::size_t inspect_from = 1000;
  check_form<detail::portable::TiledSort<Teams, Key, Value, KeyTraits<Key>>, Key, Value>(teams.space, teams,
                                                                                         inspect_from, counts);
}

TEST_CASE("the portable sort on host teams") {
  check_portable<std::uint32_t, std::uint32_t>(detail::HostTeams<Host>(), {1, 15, 100, 40001});
  check_portable<std::int16_t, Words<2>>(SimulatedTeams<Host, 20>(), {50, 601});
  check_portable<std::uint64_t, std::uint32_t>(detail::HostTeams<Host>(), {129, 3840, 9001});
  check_portable<std::uint64_t, std::uint32_t>(SimulatedTeams<Host, 20>(), {601});
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("the portable sort on CUDA") {
  const detail::portable::TiledSortTeams<Kokkos::Cuda> teams;
  check_portable<std::uint32_t, std::uint32_t>(teams, {1, 100, 7424, 40001});
  check_portable<std::uint64_t, std::uint32_t>(teams, {129, 3840, 50001});
  check_portable<Limbs<std::uint32_t, 3>, std::uint32_t>(teams, {100, 40001});
}

template <class Key, class Value>
void check_cuda() {
  const Kokkos::Cuda space;
  const detail::gpu::SortLimits limits{.inspect_from = 1, .portion_rows = 20000};
  check_form<detail::gpu::DeviceSort<Key, Value, KeyTraits<Key>>, Key, Value>(space, space.cuda_stream(), limits,
                                                                              {1, 20, 129, 3840, 7680, 50001});
}

TEST_CASE("the CUDA sort, inspecting its keys and sweeping in portions") {
  check_cuda<std::uint32_t, std::uint32_t>();
  check_cuda<std::uint64_t, std::uint64_t>();
  check_cuda<double, std::uint32_t>();
  check_cuda<Limbs<std::uint32_t, 5>, Words<2>>();
}

TEST_CASE("the CUDA sort of 64-bit keys alone, within the shared memory of a T4") {
  using Key = std::uint64_t;
  using Sort = detail::gpu::DeviceSort<Key, detail::NoValue, KeyTraits<Key>>;
  const Kokkos::Cuda space;
  const detail::gpu::SortLimits limits{.inspect_from = 1, .portion_rows = 20000, .shared_bytes = 65536};
  Workspace<Kokkos::Cuda> workspace;
  for_each_sort_case<Key, std::uint32_t>({1, 6144, 6145, 50001}, [&](const SortCase<Key, std::uint32_t>& test) {
    const SortArrays arrays(space, test);
    const std::size_t count = test.keys.size();
    detail::lay_out<Sort>(space, workspace, space.cuda_stream(), count, true, limits)
        .run({{arrays.keys.data()},
              {arrays.sorted_keys.data()},
              count,
              {{}, test.options.bits, test.options.descending}});
    arrays.check(space, test, false);
  });
}
#endif

TEST_CASE("the portable sort with several tiles in each chunk") {
  using Teams = detail::TeamsOn<Kokkos::DefaultExecutionSpace>;
  using Key = std::uint16_t;
  using Sort = detail::portable::TiledSort<Teams, Key, std::uint32_t, KeyTraits<Key>, 1>;
  const std::size_t count = 2 * Teams::size * detail::portable::tiled_sort_chunks + 77;
  const std::vector<Key> input = make_keys<Key>(count, Pattern::sparse, 1);
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Teams teams{};
  const auto keys = upload(teams.space, input);
  const auto values = upload(teams.space, numbers);
  const auto rows = detail::rows_of(keys, values);
  Workspace<Kokkos::DefaultExecutionSpace> workspace;
  detail::lay_out<Sort>(teams.space, workspace, teams, count, false)
      .run({rows.as_const(), rows, count, {{}, {}, false}});
  std::ranges::stable_sort(numbers, {}, [&](std::uint32_t row) { return input[row]; });
  CHECK((download(teams.space, values) == numbers));
}

TEST_CASE("chunks cover counts past 2^32 exactly") {
  constexpr std::size_t two_to_32 = std::size_t{1} << 32;
  for (const std::size_t rows : {std::size_t{1}, two_to_32 / 2 + 5, two_to_32 - 1, two_to_32 + 1, 100 * two_to_32}) {
    const detail::Chunks chunks(rows, 256, 15, 4096);
    CHECK(chunks.count <= 4096);
    CHECK(chunks.chunk_rows % 3840 == 0);
    CHECK(chunks.begin(chunks.count - 1) < rows);
    CHECK(chunks.end(chunks.count - 1) == rows);
  }
}

}  // namespace
}  // namespace coset::test

#include <doctest/doctest.h>
#include <coset/algorithms/reduce_by_key.hpp>

#include <climits>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "affine.hpp"
#include "arrays.hpp"
#include "simulated_team.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

using Default = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class Space>
using Count = Kokkos::View<std::uint64_t, typename Space::memory_space>;

struct RunsCase {
  std::vector<int> keys;
  std::vector<Affine> values;
  std::vector<int> run_keys;
  std::vector<Affine> run_values;
};

/// Runs of a fixed length meet the ends of tiles and chunks. Keys come back, but never in neighbouring runs.
void for_each_case(const std::vector<std::size_t>& counts, const std::function<void(const RunsCase&)>& check) {
  std::mt19937_64 random(1);
  for (const std::size_t count : counts) {
    for (const int length : {1, 5, 100, 1280, 32770, INT_MAX, -2, -50, -40000}) {
      INFO(count, " rows in runs of ", length, " (at random if negative)");
      RunsCase test;
      for (std::size_t row = 0; row < count; ++row) {
        const Affine value{random() | 1, random()};
        if (row == 0 || (length > 0 ? row % length : random() % -length) == 0) {
          test.run_keys.push_back(static_cast<int>(test.run_keys.size() % 1001) - 500);
          test.run_values.push_back(value);
        } else {
          test.run_values.back() = Compose()(test.run_values.back(), value);
        }
        test.keys.push_back(test.run_keys.back());
        test.values.push_back(value);
      }
      check(test);
    }
  }
}

TEST_CASE("reduce-by-key combines each run in order, and writes only the runs that it has room for") {
  for_each_case({0, 1, 6, 1280, 100003}, [](const RunsCase& test) {
    for_each_space([&]<class Space>(const Space& space) {
      Workspace<Space> workspace;
      const std::size_t runs = test.run_keys.size();
      for (const std::size_t room : {runs / 2, runs + 1}) {
        const auto run_keys = upload(space, std::vector<int>(runs + 1));
        const auto run_values = upload(space, std::vector<Affine>(runs + 1));
        const auto count = upload(space, std::vector<std::uint64_t>{99});
        reduce_by_key(space, upload(space, test.keys), upload(space, test.values),
                      Array<int, Space>(run_keys.data(), room), Array<Affine, Space>(run_values.data(), room),
                      Count<Space>(count.data()), workspace, Compose());
        RunsCase expected{{}, {}, test.run_keys, test.run_values};
        for (const std::size_t size : {std::min(room, runs), runs + 1}) {
          expected.run_keys.resize(size);
          expected.run_values.resize(size);
        }
        CHECK(download(space, count)[0] == runs);
        CHECK(download(space, run_keys) == expected.run_keys);
        CHECK(download(space, run_values) == expected.run_values);
      }
      CHECK(workspace.bytes() == reduce_by_key_workspace_bytes<Affine>(space));
    });
  });
}

TEST_CASE("reduce-by-key on teams of many threads") {
  using Teams = SimulatedTeams<Host, 2>;  // Small, so that a chunk has several tiles.
  Workspace<Host> workspace;
  for_each_case({7, 20503}, [&](const RunsCase& test) {
    std::vector<int> run_keys(test.run_keys.size());
    std::vector<Affine> run_values(run_keys.size());
    std::uint64_t runs = 0;
    const detail::RunJob<int, Affine, Affine, Compose, detail::KeyOrder<int, KeyTraits<int>>> job{
        test.keys.data(), test.values.data(), run_keys.data(), run_values.data(), run_keys.size(), &runs, {},
        {{}, {}, false}};
    detail::lay_out<detail::portable::RunReduction<Teams, Affine>>(Host(), workspace, Teams(), test.keys.size())
        .run(job);
    CHECK(runs == run_keys.size());
    CHECK(run_keys == test.run_keys);
    CHECK(run_values == test.run_values);
  });
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("reduce-by-key on CUDA joins runs across groups of tiles, and across launches") {
  const Kokkos::Cuda space;
  Workspace<Kokkos::Cuda> workspace;
  for_each_case({4096, 4097, 1500001}, [&](const RunsCase& test) {
    const auto keys = upload(space, test.keys);
    const auto values = upload(space, test.values);
    for (const int most_tiles : {3, 2 * detail::gpu::run_group_tiles + 5}) {
      const auto run_keys = upload(space, std::vector<int>(test.run_keys.size()));
      const auto run_values = upload(space, std::vector<Affine>(run_keys.size()));
      const auto runs = upload(space, std::vector<std::uint64_t>{99});
      const detail::RunJob<int, Affine, Affine, Compose, detail::KeyOrder<int, KeyTraits<int>>> job{
          keys.data(), values.data(),  run_keys.data(), run_values.data(), run_keys.size(), runs.data(),
          {},          {{}, {}, false}};
      detail::lay_out<detail::gpu::RunSweep<Affine>>(space, workspace, space, keys.size(), most_tiles).run(job);
      CHECK(download(space, runs)[0] == run_keys.size());
      CHECK((download(space, run_keys) == test.run_keys));
      CHECK((download(space, run_values) == test.run_values));
    }
  });
}

TEST_CASE("floating-point sums have the same bits on every run on CUDA") {
  const Kokkos::Cuda space;
  Workspace<Kokkos::Cuda> workspace;
  std::mt19937_64 random(3);
  std::vector<std::uint64_t> keys(std::size_t{1} << 22);
  std::vector<double> values(keys.size());
  std::vector<long double> exact(1);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (random() % 30000 == 0 && row > 0) exact.push_back(0);
    keys[row] = exact.size();
    exact.back() += values[row] = std::normal_distribution()(random);
  }
  std::vector<std::vector<double>> results;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto sums = uninitialized<double>(space, exact.size());
    reduce_by_key(space, upload(space, keys), upload(space, values), uninitialized<std::uint64_t>(space, exact.size()),
                  sums, Count<Kokkos::Cuda>("test"), workspace);
    results.push_back(download(space, sums));
  }
  CHECK((results == std::vector(3, results[0])));
  for (std::size_t run = 0; run < exact.size(); ++run) {
    CHECK(results[0][run] == doctest::Approx(static_cast<double>(exact[run])).epsilon(1e-11));
  }
}
#endif

TEST_CASE("sums widen before they add, both zeros are one key, and so are equal NaNs") {
  const Default space;
  Workspace<Default> workspace;
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto keys = upload(space, std::vector{-0.0F, 0.0F, nan, nan});
  const auto values = upload(space, std::vector{INT_MIN, INT_MIN, 1, 2});
  const auto run_keys = uninitialized<float>(space, 2);
  const auto sums = uninitialized<std::int64_t>(space, 2);
  const Count<Default> count("test");
  reduce_by_key(space, keys, values, run_keys, sums, count, workspace);
  CHECK(download(space, count)[0] == 2);
  CHECK(same_bytes(download(space, run_keys), std::vector{-0.0F, nan}));
  CHECK(download(space, sums) == std::vector<std::int64_t>{-4294967296, 3});

  using Error = std::invalid_argument;
  CHECK_THROWS_AS(reduce_by_key(space, keys, uninitialized<int>(space, 3), run_keys, sums, count, workspace), Error);
  CHECK_THROWS_AS(reduce_by_key(space, keys, values, uninitialized<float>(space, 3), sums, count, workspace), Error);
  CHECK_THROWS_AS(reduce_by_key(space, keys, values, keys, uninitialized<std::int64_t>(space, 4), count, workspace),
                  Error);
  CHECK_THROWS_WITH_AS(reduce_by_key(space, keys, values, run_keys, sums, Count<Default>(), workspace),
                       "coset::reduce_by_key: run_count is not allocated", Error);
}

TEST_CASE("floating-point sums have the same bits on any number of host threads") {
  std::mt19937_64 random(2);
  std::vector<double> values(200000);
  for (double& value : values) value = std::normal_distribution()(random);
  std::vector<double> totals;
  for_each_space([&]<class Space>(const Space& space) {
    if constexpr (detail::is_host_space<Space>) {
      Workspace<Space> workspace;
      for (int repeat = 0; repeat < 2; ++repeat) {
        const auto total = uninitialized<double>(space, 1);
        reduce_by_key(space, upload(space, std::vector<int>(values.size())), upload(space, values),
                      uninitialized<int>(space, 1), total, Count<Space>("test"), workspace);
        totals.push_back(total(0));
      }
    }
  });
  CHECK(totals == std::vector(totals.size(), totals[0]));
  CHECK(totals[0] == doctest::Approx(std::accumulate(values.begin(), values.end(), 0.0)));
}

}  // namespace
}  // namespace coset::test

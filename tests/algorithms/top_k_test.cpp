#include <doctest/doctest.h>
#include <coset/algorithms/top_k.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "arrays.hpp"
#include "keys.hpp"
#include "simulated_team.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

using Default = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class Key>
struct TopKCase {
  TopKOptions options;
  std::vector<Key> keys;
  std::vector<std::size_t> rows;
  std::vector<Key> top_keys;
  std::vector<std::size_t> top_rows;
};

template <class Key>
void for_each_case(const std::vector<std::size_t>& counts, const std::function<void(const TopKCase<Key>&)>& check) {
  std::uint64_t seed = 0;
  for (const std::size_t count : counts) {
    for (const Pattern pattern : all_patterns) {
      const SortOptions order = random_options<Key>(++seed);
      TopKCase<Key> test{{!order.descending, order.bits},
                         make_keys<Key>(count, pattern, seed),
                         std::vector<std::size_t>(count),
                         {},
                         {}};
      std::iota(test.rows.begin(), test.rows.end(), 0);
      const std::vector<std::size_t> sorted = sorted_rows(test.keys, count, order);
      for (const std::size_t k : {seed % 2 == 0 ? 1 : count, 1 + detail::mix_bits(seed) % count}) {
        INFO(k, " of ", describe(pattern, count, order));
        test.top_rows.assign(sorted.begin(), sorted.begin() + static_cast<std::ptrdiff_t>(k));
        std::sort(test.top_rows.begin(), test.top_rows.end());
        test.top_keys = gathered(test.keys, test.top_rows);
        test.top_keys.resize(k);
        check(test);
      }
    }
  }
}

template <class Space, class Key>
void check_case(const Space& space, const TopKCase<Key>& test) {
  Workspace<Space> workspace;
  const auto top_keys = upload(space, std::vector<Key>(test.top_keys.size()));
  const auto top_rows = upload(space, std::vector<std::size_t>(test.top_keys.size()));
  top_k(space, upload(space, test.keys), upload(space, test.rows), top_keys, top_rows, workspace, test.options);
  CHECK(same_bytes(download(space, top_keys), test.top_keys));
  CHECK(download(space, top_rows) == test.top_rows);
  CHECK(workspace.bytes() == top_k_workspace_bytes<Key>(space));
}

const std::vector<std::size_t> counts{1, 9, 2048, 70001};

TEST_CASE("top-k takes the start of a stable sort, in input order") {
  for_each_case<double>(counts,
                        [](const auto& test) { for_each_space([&](const auto& space) { check_case(space, test); }); });
  for_each_case<Limbs<std::uint32_t, 3>>(counts, [](const auto& test) { check_case(Default(), test); });
}

TEST_CASE("top-k on teams of many threads") {
  using Teams = SimulatedTeams<Host, 20>;
  using Key = std::int32_t;
  Workspace<Host> workspace;
  for_each_case<Key>({5, 700}, [&](const TopKCase<Key>& test) {
    std::vector<Key> top_keys(test.top_keys.size());
    std::vector<std::size_t> top_rows(top_keys.size());
    detail::lay_out<detail::portable::RadixSelect<Teams, Key, KeyTraits<Key>>>(Host(), workspace, Teams(),
                                                                               test.keys.size())
        .run<std::size_t>({test.keys.data(), test.rows.data()}, {top_keys.data(), top_rows.data()}, top_keys.size(),
                          {{}, test.options.bits, !test.options.smallest});
    CHECK(top_keys == test.top_keys);
    CHECK(top_rows == test.top_rows);
  });
}

TEST_CASE("top-k of keys alone, and what it refuses") {
  const Default space;
  Workspace<Default> workspace;
  const auto keys = upload(space, std::vector{2.0, -0.0, 7.0, 0.0, -1.0});
  const auto top = upload(space, std::vector{9.0, 9.0, 9.0});
  using Error = std::invalid_argument;
  CHECK_THROWS_WITH_AS(top_k(space, top, keys, workspace), "coset::top_k: top_keys has 5 items, but keys has 3", Error);
  CHECK_THROWS_AS(top_k(space, top, top, workspace), Error);
  CHECK_THROWS_AS(top_k(space, keys, top, workspace, {.bits = {0, 65}}), Error);
  CHECK_THROWS_AS(
      top_k(space, keys, uninitialized<std::size_t>(space, 4), top, uninitialized<std::size_t>(space, 3), workspace),
      Error);
  CHECK_THROWS_AS(
      top_k(space, keys, uninitialized<std::size_t>(space, 5), top, uninitialized<std::size_t>(space, 2), workspace),
      Error);
  top_k(space, keys, uninitialized<double>(space, 0), workspace);
  CHECK(download(space, top) == std::vector{9.0, 9.0, 9.0});
  top_k(space, keys, top, workspace);
  CHECK(same_bytes(download(space, top), std::vector{2.0, -0.0, 7.0}));
}

}  // namespace
}  // namespace coset::test

// Group-by counts and ranks the codes of a key only for large tables on a GPU. Here those kernels run anywhere.
#include <doctest/doctest.h>
#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/tables/ranking.hpp>
#include <coset/algorithms/tables/survey.hpp>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "algorithms/arrays.hpp"

namespace coset::test {
namespace {

namespace tables = detail::tables;
using Space = Kokkos::DefaultExecutionSpace;
using Keys = std::vector<std::uint64_t>;

/// Each of `distinct` random keys at least once. `is_wanted` says which may be drawn.
Keys draw_keys(std::size_t rows, std::size_t distinct, bool (*is_wanted)(std::uint64_t)) {
  std::mt19937_64 random(distinct);
  Keys keys{0};
  while (keys.size() < distinct) {
    if (const std::uint64_t key = random(); is_wanted(key)) keys.push_back(key);
  }
  while (keys.size() < rows) keys.push_back(keys[random() % distinct]);
  std::ranges::shuffle(keys, random);
  return keys;
}

bool any_key(std::uint64_t /*key*/) { return true; }
bool never_sampled(std::uint64_t key) { return detail::mix_bits(key) % tables::CodeSet::sampling != 0; }

std::size_t count_codes(const Keys& keys) {
  const Space space;
  Workspace<Space> workspace;
  const auto column = upload(space, keys);
  const auto rows = upload(space, Keys{keys.size()});
  const auto survey = detail::lay_out<tables::Survey<Space>>(space, workspace, space, 1, keys.size(), 0);
  survey.start(rows.data());
  return survey.finish({{column.data()}}, {}, 0).distinct.at(0);
}

TEST_CASE("the codes of a wide key are counted exactly, or not at all if they are many") {
  for (const std::size_t distinct : {2, 1000, 8000})
    CHECK(count_codes(draw_keys(100'000, distinct, any_key)) == distinct);
  for (const std::size_t distinct : {12'000, 100'000}) CHECK(count_codes(draw_keys(100'000, distinct, any_key)) == 0);
  for (const std::size_t distinct : {250, 2000}) CHECK(count_codes(draw_keys(2000, distinct, never_sampled)) == 0);
  CHECK(count_codes(Keys(2000, 7)) == 0);
}

TEST_CASE("ranks are the places of the codes in a sorted set") {
  const Space space;
  Workspace<Space> workspace;
  for (const std::size_t distinct : {2, 1023, 1024, 50'000}) {
    Keys keys = draw_keys(100'000, distinct, any_key);
    for (std::uint64_t& key : keys) key = (key / 2) + 5;
    const std::set<std::uint64_t> set(keys.begin(), keys.end());
    const Keys sorted(set.begin(), set.end());
    std::vector<std::uint32_t> expected;
    for (const std::uint64_t key : keys) expected.push_back(std::ranges::lower_bound(sorted, key) - sorted.begin());

    const auto column = upload(space, keys);
    const auto ranks = uninitialized<std::uint32_t>(space, keys.size());
    const auto codes = uninitialized<std::uint64_t>(space, distinct);
    detail::lay_out<tables::Ranking<Space>>(space, workspace, space, distinct)
        .run({column.data()}, keys.size(), sorted.front(), {ranks.data(), codes.data()});
    CHECK((download(space, ranks) == expected));
    CHECK((download(space, codes) == sorted));
  }
}

}  // namespace
}  // namespace coset::test

#include <coset/simulation/distributed/balance.hpp>
#include <coset/simulation/store/row_port.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "simulation/support/random.hpp"

namespace coset::test {
namespace {

TEST_CASE("buckets even out the rows that stay, and one that is too large is noticed") {
  Random random(1);
  for (const std::size_t ranks : {2, 3, 16, 100}) {
    std::vector<std::uint64_t> buckets(64 * ranks);
    std::vector<std::uint64_t> resident(ranks);
    for (std::uint64_t& rows : buckets) rows = random.below(100) * random.below(1000);
    for (std::uint64_t& rows : resident) rows = random.below(1'000'000);
    const detail::Shares shares = detail::share_out(buckets, resident);
    std::vector<std::uint64_t> loads = resident;
    for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) loads.at(shares.owners[bucket]) += buckets[bucket];
    CHECK(shares.fullest == std::ranges::max(loads));
    CHECK(shares.fullest < std::ranges::min(loads) * 11 / 10);
    CHECK(shares.is_even);

    buckets[5] = 4 * shares.fullest;
    CHECK(!detail::share_out(buckets, resident).is_even);
  }
}

TEST_CASE("owners are even on any number of ranks, for light strings too, and do not change with the width") {
  Random random(2);
  for (const int ranks : {2, 3, 7, 16, 24}) {
    const detail::KeyOwners owners(ranks);
    std::vector<int> loads(ranks);
    int moved = 0;
    for (int term = 0; term < 4000 * ranks; ++term) {
      std::array<detail::Word, 3> key{};
      for (int factor = 0; factor < 7; ++factor) key.at(random.below(2)) |= detail::Word{1} << random.below(64);
      ++loads.at(owners.owner(key.data(), 2));
      moved += owners.owner(key.data(), 3) == owners.owner(key.data(), 2) ? 0 : 1;
    }
    CHECK(std::ranges::max(loads) < 4400);
    CHECK(moved == 0);
  }
}

}  // namespace
}  // namespace coset::test

#include <doctest/doctest.h>
#include <coset/algorithms/radix_sort.hpp>

#include <algorithm>
#include <numeric>
#include <random>

#include "arrays.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

TEST_CASE("pairs sort as std::stable_sort does") {
  for_each_space([](const auto& space) {
    Workspace<std::remove_cvref_t<decltype(space)>> workspace;
    std::mt19937 random(1);
    for (const int count : {0, 1, 20, 1000, 40000, 300000}) {
      for (const int bits : {16, 24, 32}) {
        std::vector<std::uint32_t> keys(count);
        std::vector<std::uint32_t> values(count);
        std::generate(keys.begin(), keys.end(), std::ref(random));
        std::iota(values.begin(), values.end(), 0);
        const auto sorted = upload(space, values);
        radix_sort(space, upload(space, keys), sorted, workspace, {.bits = {0, bits}, .inspect_keys = false});
        std::stable_sort(values.begin(), values.end(),
                         [&](auto a, auto b) { return keys[a] << (32 - bits) < keys[b] << (32 - bits); });
        CHECK(download(space, sorted) == values);
      }
    }
  });
}

}  // namespace
}  // namespace coset::test

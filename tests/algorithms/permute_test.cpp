#include <doctest/doctest.h>
#include <coset/algorithms/permute.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "arrays.hpp"
#include "keys.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

using Default = Kokkos::DefaultExecutionSpace;

TEST_CASE("one permutation moves the rows of views of every rank and layout") {
  for (const std::size_t count : {0, 1, 100, 40000}) {
    std::vector<std::size_t> sources(count);
    std::iota(sources.begin(), sources.end(), 0);
    std::shuffle(sources.begin(), sources.end(), std::mt19937(1));
    const auto flat = make_keys<std::uint16_t>(count, Pattern::uniform, 1);
    const auto by_row = make_keys<Words<6>>(count, Pattern::uniform, 2);
    const auto by_column = make_keys<std::uint64_t>(2 * count, Pattern::uniform, 3);
    std::vector<std::size_t> column_sources = sources;
    for (const std::size_t source : sources) column_sources.push_back(count + source);

    for_each_space([&]<class Space>(const Space& space) {
      using Memory = typename Space::memory_space;
      Workspace<Space> workspace;
      const auto a = upload(space, flat);
      const auto b = upload(space, by_row);
      const auto c = upload(space, by_column);
      const Kokkos::View<std::uint64_t* [2][3], Kokkos::LayoutRight, Memory> cubes(
          reinterpret_cast<std::uint64_t*>(b.data()), count);
      const Kokkos::View<std::uint64_t**, Kokkos::LayoutLeft, Memory> columns(c.data(), count, 2);
      permute(space, upload(space, sources), workspace, a, cubes, columns);
      CHECK(download(space, a) == gathered(flat, sources));
      CHECK(same_bytes(download(space, b), gathered(by_row, sources)));
      CHECK(download(space, c) == gathered(by_column, column_sources));
      CHECK(workspace.bytes() == permute_workspace_bytes(a, cubes, columns));
    });
  }
}

TEST_CASE("strided views may interleave, sources may repeat, and one out of range moves nothing") {
  const Default space;
  Workspace<Default> workspace;
  const auto matrix = upload(space, std::vector{0, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32});
  const auto column = [&](int index) {
    return Kokkos::View<int*, Kokkos::LayoutStride, Default::memory_space>(matrix.data() + index,
                                                                           Kokkos::LayoutStride(4, 3));
  };
  permute(space, upload(space, std::vector{3, 3, -1, 4}), workspace, column(0), column(2));
  CHECK(download(space, matrix) == std::vector{30, 1, 32, 30, 11, 32, 20, 21, 22, 30, 31, 32});
}

TEST_CASE("permute refuses bad arguments before it writes") {
  const Default space;
  Workspace<Default> workspace;
  const auto sources = upload(space, std::vector{1, 0});
  const auto view = upload(space, std::vector{5, 6});
  using Error = std::invalid_argument;
  CHECK_THROWS_WITH_AS(permute(space, sources, workspace, view, uninitialized<int>(space, 3)),
                       "coset::permute: view 2 has 3 items, but sources has 2", Error);
  CHECK_THROWS_WITH_AS(permute(space, sources, workspace, view, view), "coset::permute: view 1 and view 2 overlap",
                       Error);
  CHECK_THROWS_WITH_AS(permute(space, sources, workspace, view, sources), "coset::permute: sources and view 2 overlap",
                       Error);
  CHECK(download(space, view) == std::vector{5, 6});
}

}  // namespace
}  // namespace coset::test

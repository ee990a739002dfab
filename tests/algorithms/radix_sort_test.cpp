#include <doctest/doctest.h>
#include <coset/algorithms/radix_sort.hpp>

#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "sort_cases.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

using Default = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

/// The last is enough for several host threads.
const std::vector<std::size_t> usual_counts{0, 1, 2, 25, 1000, 7681, 50001};

template <bool WithValues, class Space, class Key, class Value>
void check_case(const Space& space, const SortCase<Key, Value>& test) {
  Workspace<Space> workspace;
  const SortArrays arrays(space, test);
  if constexpr (WithValues) {
    if (test.in_place) radix_sort(space, arrays.keys, arrays.values, workspace, test.options);
    if (!test.in_place)
      radix_sort_copy(space, arrays.keys, arrays.values, arrays.sorted_keys, arrays.sorted_values, workspace,
                      test.options);
  } else {
    if (test.in_place) radix_sort(space, arrays.keys, workspace, test.options);
    if (!test.in_place) radix_sort_copy(space, arrays.keys, arrays.sorted_keys, workspace, test.options);
  }
  arrays.check(space, test, WithValues);
  using Sorted = std::conditional_t<WithValues, Value, void>;
  CHECK(workspace.bytes() == radix_sort_workspace_bytes<Key, Sorted>(space, test.keys.size(), test.options));
}

/// On the host's threads, and on the device if there is one.
template <class Key, class Value, bool WithValues = true>
void check_sort(const std::vector<std::size_t>& counts = usual_counts) {
  for_each_sort_case<Key, Value>(counts, [](const SortCase<Key, Value>& test) {
    check_case<WithValues>(Host(), test);
    if constexpr (!std::is_same_v<Default, Host>) check_case<WithValues>(Default(), test);
  });
}

TEST_CASE("unsigned keys sort as std::stable_sort does") {
  check_sort<std::uint32_t, std::uint32_t>();
  check_sort<std::uint32_t, std::uint32_t, false>();
  check_sort<std::uint64_t, std::uint32_t, false>();
}

TEST_CASE("more rows than fit in cache sort on every space") {
  for_each_sort_case<std::uint64_t, std::uint64_t>(
      {200003}, [](const auto& test) { for_each_space([&](const auto& space) { check_case<true>(space, test); }); });
}

TEST_CASE("signed and floating-point keys sort in numeric order") {
  check_sort<std::int8_t, Limbs<std::uint8_t, 3>>();
  check_sort<std::int64_t, std::uint32_t>();
  check_sort<float, std::uint32_t>();
  check_sort<double, std::uint32_t>();
}

TEST_CASE("field elements and multi-word keys sort by their stored bits") {
  check_sort<Goldilocks, std::uint32_t, false>();
  check_sort<Limbs<std::uint32_t, 5>, Words<2>>();
}

TEST_CASE("keys and values too large to move in each pass") {
  check_sort<std::uint64_t, Words<3>>({0, 25, 1000, 40001});
  check_sort<Words<5>, std::uint32_t>({0, 25, 1000, 40001});
}

/// Sorts `keys` repeated `copies` times, and gives the first positions of the sorted keys, modulo the number of keys,
/// with repeats left out.
template <class Key>
std::vector<std::uint32_t> order_of(const std::vector<Key>& keys, SortOptions options, std::size_t copies) {
  std::vector<Key> repeated;
  std::vector<std::uint32_t> positions;
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    repeated.insert(repeated.end(), copies, keys[i]);
    positions.insert(positions.end(), copies, i);
  }
  const Default space;
  Workspace<Default> workspace;
  const auto sorted = upload(space, repeated);
  const auto values = upload(space, positions);
  radix_sort(space, sorted, values, workspace, options);
  positions = download(space, values);
  for (std::size_t i = 0; i < positions.size(); ++i) repeated[i] = keys.at(positions[i]);
  CHECK(same_bytes(download(space, sorted), repeated));
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

TEST_CASE("the cases that other libraries got wrong, below and above one tile") {
  using Order = std::vector<std::uint32_t>;
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const std::size_t copies : {1, 20000}) {
    CAPTURE(copies);
    CHECK(order_of<std::uint32_t>({1, 2, 1, 2}, {.descending = true}, copies) == Order{1, 3, 0, 2});
    CHECK(order_of<float>({0.0F, -0.0F, 0.0F}, {}, copies) == Order{0, 1, 2});
    CHECK(order_of<double>({0.0, -0.0, 0.0}, {.descending = true}, copies) == Order{0, 1, 2});
    CHECK(order_of<double>({nan, infinity, -nan, 1, -infinity}, {}, copies) == Order{2, 4, 3, 1, 0});
    CHECK(order_of<std::uint32_t>({3, 1, 2}, {.bits = {5, 5}}, copies) == Order{0, 1, 2});
    CHECK(order_of<std::uint64_t>({(std::uint64_t{1} << 63) + 1, 2, 1}, {.bits = {32, 64}}, copies) == Order{1, 2, 0});
    CHECK(order_of<std::int64_t>({0, 1, -1}, {.bits = {0, 2}}, copies) == Order{0, 1, 2});
  }
}

/// A key with no default constructor, ordered by a member that the decomposer chooses at run time.
struct Point {
  COSET_INLINE Point(int x, int y) : coordinates{x, y} {}
  int coordinates[2];
};

struct AlongAxis {
  static constexpr int bits = 32;
  int axis;
  [[nodiscard]] COSET_INLINE std::uint64_t word(const Point& point, int /*index*/) const {
    return KeyTraits<int>().word(point.coordinates[axis], 0);
  }
};

TEST_CASE("a decomposer may have state") {
  const Default space;
  Workspace<Default> workspace;
  const auto numbers = upload(space, std::vector{1, 5, 2, -7, 3, 5, 4, 0});
  const Kokkos::View<Point*, Default::memory_space> points(reinterpret_cast<Point*>(numbers.data()), 4);
  radix_sort(space, points, workspace, {}, AlongAxis{1});
  CHECK(download(space, numbers) == std::vector{2, -7, 4, 0, 1, 5, 3, 5});
}

TEST_CASE("a sort refuses bad arguments before it writes") {
  const Default space;
  Workspace<Default> workspace;
  const std::vector<std::uint32_t> input{4, 3, 2, 1};
  const auto keys = upload(space, input);
  const auto other = upload(space, input);
  const auto part = [&](std::size_t first, std::size_t count) { return decltype(keys)(keys.data() + first, count); };
  using Error = std::invalid_argument;
  CHECK_THROWS_WITH_AS(radix_sort(space, other, part(0, 3), workspace),
                       "coset::radix_sort: values has 3 items, but keys has 4", Error);
  CHECK_THROWS_WITH_AS(radix_sort(space, keys, keys, workspace), "coset::radix_sort: keys and values overlap", Error);
  CHECK_THROWS_WITH_AS(radix_sort(space, keys, workspace, {.bits = {8, 33}}),
                       "coset::radix_sort: bits [8, 33) are not a range of a 32-bit key", Error);
  CHECK_THROWS_AS(radix_sort(space, keys, workspace, {.bits = {-1, 4}}), Error);
  CHECK_THROWS_AS(radix_sort(space, part(0, 0), workspace, {.bits = {9, 8}}), Error);
  CHECK_THROWS_AS(radix_sort_copy(space, other, part(0, 3), workspace), Error);
  CHECK_THROWS_AS(radix_sort_copy(space, part(0, 3), part(1, 3), workspace), Error);
  CHECK_THROWS_AS(radix_sort_copy(space, other, other, keys, keys, workspace), Error);
  CHECK(workspace.bytes() == 0);
  workspace.reserve(space, 64);
  const decltype(keys) borrowed(reinterpret_cast<std::uint32_t*>(workspace.data()), 4);
  CHECK_THROWS_WITH_AS(radix_sort(space, keys, borrowed, workspace),
                       "coset::radix_sort: values and the workspace overlap", Error);
  CHECK(download(space, keys) == input);
  CHECK(download(space, other) == input);

  radix_sort_copy(space, part(0, 2), part(2, 2), workspace);  // Neighbours do not overlap.
  CHECK(download(space, keys) == std::vector<std::uint32_t>{4, 3, 3, 4});
}

template <class View>
concept Sortable = requires(View view, Workspace<Host>& workspace) { radix_sort(Host(), view, workspace); };

static_assert(Sortable<Kokkos::View<int*, Kokkos::HostSpace>>);
static_assert(Sortable<Kokkos::View<int*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>>);
static_assert(!Sortable<Kokkos::View<int*, Kokkos::LayoutStride, Kokkos::HostSpace>>);
static_assert(!Sortable<Kokkos::View<int**, Kokkos::HostSpace>>);
static_assert(!Sortable<Kokkos::View<const int*, Kokkos::HostSpace>>);

}  // namespace
}  // namespace coset::test

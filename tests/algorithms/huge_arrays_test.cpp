// Counts that do not fit in 31 or 32 bits. Keys that are bytes take 9 GB. The wide keys, on a GPU only, take 70 GB.
#include <doctest/doctest.h>
#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/reduce_by_key.hpp>
#include <coset/algorithms/top_k.hpp>
#include <coset/core/free_memory.hpp>

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "support/skip.hpp"

namespace coset::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

/// Row i holds i modulo 251, so the number of each key is known.
constexpr std::size_t period = 251;
constexpr std::size_t two_to_32 = std::size_t{1} << 32;

struct FillKeys {
  std::uint8_t* keys;
  COSET_INLINE void operator()(std::size_t row) const { keys[row] = static_cast<std::uint8_t>(row % period); }
};

void check_count(std::size_t count) {
  CAPTURE(count);
  const Space space;
  Workspace<Space> workspace;
  const auto keys = uninitialized<std::uint8_t>(space, count);
  detail::for_each_index(space, "test", count, FillKeys{keys.data()});
  radix_sort(space, keys, workspace);

  // The keys are sorted if they form one run for each value, in order and of the right length.
  const auto run_keys = uninitialized<std::uint8_t>(space, period);
  const auto run_sums = uninitialized<std::uint64_t>(space, period);
  const Kokkos::View<std::uint64_t, Space::memory_space> runs("test");
  reduce_by_key(space, keys, keys, run_keys, run_sums, runs, workspace);
  std::vector<std::uint8_t> expected_keys(period);
  std::iota(expected_keys.begin(), expected_keys.end(), 0);
  std::vector<std::uint64_t> expected_sums(period);
  for (std::size_t key = 0; key < period; ++key) expected_sums[key] = key * (count / period + (key < count % period));
  CHECK(download(space, runs)[0] == period);
  CHECK(download(space, run_keys) == expected_keys);
  CHECK(download(space, run_sums) == expected_sums);

  Kokkos::deep_copy(space, Array<std::uint8_t, Space>(keys.data() + count - 1, 1), std::uint8_t{255});
  const auto top = uninitialized<std::uint8_t>(space, 2);
  top_k(space, keys, top, workspace);
  CHECK(download(space, top) == std::vector<std::uint8_t>{period - 1, 255});
}

TEST_CASE("sort, reduce-by-key and top-k count past 2^31 and 2^32") {
  for (const std::size_t count : {two_to_32 / 2 + 5, two_to_32 - 1, two_to_32 + 100003}) {
    if (detail::is_host_space<Space> && detail::free_host_bytes() < count * 9 / 4) {
      skip("too little memory for " + std::to_string(count) + " keys");
    } else {
      check_count(count);
    }
  }
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Key>
struct FillRandom {
  Key* keys;
  COSET_INLINE void operator()(std::size_t row) const { keys[row] = static_cast<Key>(detail::mix_bits(row)); }
};

/// A sum that changes if a key is lost, or else the number of keys that are smaller than the one before.
template <class Key>
struct Examine {
  const Key* keys;
  bool digest;
  COSET_INLINE void operator()(std::int64_t row, std::uint64_t& sum) const {
    sum += digest ? detail::mix_bits(keys[row] + 1) : row > 0 && keys[row] < keys[row - 1];
  }
};

template <class Key>
void check_random_keys(const std::function<void(const Array<Key, Space>&, Workspace<Space>&)>& sort) {
  constexpr std::size_t count = two_to_32 + 100003;
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  if (free < count * (2 * sizeof(Key) + 1)) {
    return skip("too little device memory for keys of " + std::to_string(sizeof(Key)) + " bytes");
  }
  const auto keys = uninitialized<Key>(Space(), count);
  const auto examine = [&](bool digest) {
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce("test", Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, count),
                            Examine<Key>{keys.data(), digest}, sum);
    return sum;
  };
  detail::for_each_index(Space(), "test", count, FillRandom<Key>{keys.data()});
  const std::uint64_t digest = examine(true);
  Workspace<Space> workspace;
  sort(keys, workspace);
  CHECK(examine(false) == 0);
  CHECK(examine(true) == digest);
}

TEST_CASE("the CUDA sort makes several passes over more than 2^32 keys, and finishes their ties") {
  check_random_keys<std::uint64_t>([](const auto& keys, auto& workspace) { radix_sort(Space(), keys, workspace); });
}

TEST_CASE("the portable sort counts past 2^32") {
  using Key = std::uint16_t;
  using Teams = detail::DeviceTeams<Space>;
  check_random_keys<Key>([](const auto& keys, auto& workspace) {
    const auto rows = detail::rows_of(keys);
    detail::lay_out<detail::portable::TiledSort<Teams, Key, detail::NoValue, KeyTraits<Key>>>(
        Space(), workspace, Teams(), keys.size(), true)
        .run({rows.as_const(), rows, keys.size(), {{}, {}, false}});
  });
}
#endif

}  // namespace
}  // namespace coset::test

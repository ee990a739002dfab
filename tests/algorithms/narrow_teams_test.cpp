// The portable device-wide algorithms on teams of 64, and the scratch that they take on teams of any GPU.
#include "narrow_teams.hpp"

#include <doctest/doctest.h>
#include <coset/algorithms/portable/merge_sort.hpp>
#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/reduce_by_key.hpp>
#include <coset/algorithms/scan_by_key.hpp>
#include <coset/algorithms/segmented_sort.hpp>
#include <coset/algorithms/top_k.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "affine.hpp"
#include "arrays.hpp"
#include "keys.hpp"

namespace coset::test {
namespace {

namespace portable = detail::portable;

using Key = std::uint64_t;
using Row = std::uint32_t;
using Order = detail::KeyOrder<Key, KeyTraits<Key>>;

constexpr std::size_t counts[] = {1, 63, 64, 65, 2999};

struct Ascending {
  COSET_INLINE bool operator()(Key a, Key b) const { return a < b; }
};

/// Keys with many ties, each with the number of its row.
template <class Space>
struct NumberedKeys {
  Space space;
  std::vector<Key> input;
  std::vector<Row> expected;  ///< the rows in their order, until `sort_expected` is called
  Array<Key, Space> keys;
  Array<Row, Space> numbers;

  NumberedKeys(const Space& on, std::size_t count)
      : space(on), input(make_keys<Key>(count, Pattern::uniform, count)), expected(count) {
    for (Key& key : input) key = detail::mix_bits(key % 500) & 0xff0000ff00ff;
    std::iota(expected.begin(), expected.end(), 0);
    keys = upload(space, input);
    numbers = upload(space, expected);
  }

  [[nodiscard]] detail::Rows<Key, Row> rows() const { return {keys.data(), numbers.data()}; }

  void sort_expected(std::ptrdiff_t begin, std::ptrdiff_t end) {
    std::stable_sort(expected.begin() + begin, expected.begin() + end,
                     [&](Row a, Row b) { return input[a] < input[b]; });
  }

  void check() const {
    std::vector<Key> expected_keys(expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) expected_keys[i] = input[expected[i]];
    CHECK((download(space, keys) == expected_keys));
    CHECK((download(space, numbers) == expected));
  }
};

template <class Space>
void check_sorts(const Space& space, std::size_t count) {
  using Teams = NarrowTeams<Space>;
  Workspace<Space> workspace;
  NumberedKeys by_digits(space, count);
  detail::lay_out<portable::TiledSort<Teams, Key, Row, KeyTraits<Key>>>(space, workspace, Teams{space}, count, false)
      .run({by_digits.rows().as_const(), by_digits.rows(), count, {{}, {}, false}});
  by_digits.sort_expected(0, std::ssize(by_digits.input));
  by_digits.check();

  NumberedKeys merged(space, count);
  detail::lay_out<portable::MergeSort<Teams, Key, Row>>(space, workspace, Teams{space}, count)
      .run(merged.rows(), Ascending());
  merged.expected = by_digits.expected;
  merged.check();
}

template <class Space>
void check_segments(const Space& space, std::size_t count) {
  using Teams = NarrowTeams<Space>;
  Workspace<Space> workspace;
  NumberedKeys test(space, count);
  std::vector<int> offsets{0};
  for (int size = 0; offsets.back() < std::ssize(test.input); size = 2 * size + 1) {
    const int begin = offsets.back();
    offsets.push_back(std::min(begin + size, static_cast<int>(count)));
    test.sort_expected(begin, offsets.back());
  }
  const auto array = upload(space, offsets);
  const detail::Segments<int> segments{array.data(), offsets.size() - 1, count, count};
  detail::lay_out<portable::SegmentSort<Teams, Key, Row>>(space, workspace, Teams{space}, count)
      .run(test.rows(), segments, Order({}, {}, false));
  test.check();
}

template <class Space>
void check_top(const Space& space, std::size_t count) {
  using Teams = NarrowTeams<Space>;
  Workspace<Space> workspace;
  NumberedKeys all(space, count);
  NumberedKeys top(space, count / 3 + 1);
  const std::size_t k = top.input.size();
  detail::lay_out<portable::RadixSelect<Teams, Key, KeyTraits<Key>>>(space, workspace, Teams{space}, count)
      .template run<Row>(all.rows().as_const(), top.rows(), k, {{}, {}, false});
  all.sort_expected(0, std::ssize(all.input));
  all.expected.resize(k);
  std::ranges::sort(all.expected);
  top.input = all.input;
  top.expected = all.expected;
  top.check();
}

template <class Space>
void check_runs(const Space& space, std::size_t count) {
  using Teams = NarrowTeams<Space>;
  std::vector<Key> input(count);
  const std::vector<Affine> steps = make_keys<Affine>(count, Pattern::uniform, count);
  std::vector<Affine> scanned = steps;
  std::vector<Affine> totals;
  for (std::size_t row = 0; row < count; ++row) {
    input[row] = row < 1000 ? row / 7 : 1000 + row / 700;  // Runs within a thread's items, and across tiles.
    const bool continues = row > 0 && input[row] == input[row - 1];
    if (continues) scanned[row] = Compose()(scanned[row - 1], steps[row]);
    if (continues) totals.pop_back();
    totals.push_back(scanned[row]);
  }
  Workspace<Space> workspace;
  const auto keys = upload(space, input);
  const auto values = upload(space, steps);
  const auto run_keys = uninitialized<Key>(space, totals.size());
  const auto run_values = uninitialized<Affine>(space, totals.size());
  const auto runs = uninitialized<std::uint64_t>(space, 1);
  detail::lay_out<portable::RunReduction<Teams, Affine>>(space, workspace, Teams{space}, count)
      .run(detail::RunJob<Key, Affine, Affine, Compose, Order>{keys.data(),
                                                               values.data(),
                                                               run_keys.data(),
                                                               run_values.data(),
                                                               totals.size(),
                                                               runs.data(),
                                                               {},
                                                               {{}, {}, false}});
  CHECK(download(space, runs)[0] == totals.size());
  CHECK((download(space, run_values) == totals));

  detail::lay_out<portable::RunScan<Teams, Affine>>(space, workspace, Teams{space}, count)
      .run(portable::ScanJob<Key, Affine, Affine, detail::NoValue, Compose, KeyTraits<Key>>{
          keys.data(), values.data(), values.data(), {}, {}, {}});
  CHECK((download(space, values) == scanned));
}

TEST_CASE("sorts, top-k, and reductions and scans by key on teams of 64") {
  on_host_and_gpu([]<class Space>(const Space& space) {
    for (const std::size_t count : counts) {
      INFO(std::string(Space::name()), ", ", count, " rows");
      check_sorts(space, count);
      check_segments(space, count);
      check_top(space, count);
      check_runs(space, count);
    }
  });
}

/// Runs nothing, and notes the most scratch that a kernel asks for on the teams that a GPU gets.
struct ScratchGauge {
  static constexpr int size = detail::DeviceTeams<Kokkos::DefaultExecutionSpace>::size;
  Kokkos::DefaultHostExecutionSpace space;
  std::size_t* most;

  template <class Kernel>
  void run(const char* /*label*/, int /*teams*/, const Kernel& /*kernel*/) const {
    *most = std::max(*most, std::size_t{Kernel::scratch_bytes});
  }
};

template <class WideKey, class Value>
std::size_t scratch_of_sorts() {
  std::size_t most = 0;
  const ScratchGauge gauge{{}, &most};
  Workspace<Kokkos::DefaultHostExecutionSpace> workspace;
  WideKey key{};
  Value value{};
  const detail::Rows<WideKey, Value> rows{&key, &value};
  const std::size_t count = 1;
  const int offsets[] = {0, 1};
  detail::lay_out<portable::TiledSort<ScratchGauge, WideKey, Value, KeyTraits<WideKey>>>(gauge.space, workspace, gauge,
                                                                                         count, false)
      .run({rows.as_const(), rows, count, {{}, {}, false}});
  detail::lay_out<portable::SegmentSort<ScratchGauge, WideKey, Value>>(gauge.space, workspace, gauge, count)
      .run(rows, detail::Segments<int>{offsets, 1, count, count},
           detail::KeyOrder<WideKey, KeyTraits<WideKey>>({}, {}, false));
  return most;
}

TEST_CASE("the portable sorts fit in 48 KiB of shared memory, up to the widest rows that they move") {
  for (const std::size_t bytes : {scratch_of_sorts<std::uint32_t, Row>(), scratch_of_sorts<Key, Key>(),
                                  scratch_of_sorts<Words<2>, Words<2>>(), scratch_of_sorts<Words<4>, Words<2>>()}) {
    CHECK(bytes > 0);
    CHECK(bytes <= narrow_scratch_bytes);
  }
}

/// Each team fills more scratch than any GPU has at level 0, and adds it up.
struct FillScratch {
  static constexpr std::size_t words = std::size_t{1} << 15;
  static constexpr std::size_t scratch_bytes = words * sizeof(std::uint64_t);
  std::uint64_t* sums;

  template <class Team>
  COSET_INLINE void operator()(const Team& /*team*/, int index, void* scratch) const {
    auto* const items = static_cast<std::uint64_t*>(scratch);
    for (std::size_t i = 0; i < words; ++i) items[i] = index + 1;
    for (std::size_t i = 0; i < words; ++i) sums[index] += items[i];
  }
};

TEST_CASE("scratch that level 0 cannot hold comes from level 1") {
  on_host_and_gpu([]<class Space>(const Space& space) {
    using Teams = detail::DeviceTeams<Space, 1, 1>;
    if constexpr (!detail::is_cuda_team<typename Teams::Member>) {
      const auto sums = upload(space, std::vector<std::uint64_t>(2));
      Teams{space}.run("test", 2, FillScratch{sums.data()});
      CHECK((download(space, sums) == std::vector<std::uint64_t>{FillScratch::words, 2 * FillScratch::words}));
    }
  });
}

}  // namespace
}  // namespace coset::test

// Device-wide algorithms on CUDA, out of place and with their temporary memory at hand. Each result is compared with
// CUB's.
#pragma once

#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/reduce_by_key.hpp>
#include <coset/algorithms/top_k.hpp>

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "cub_peers.hpp"
#include "harness.hpp"
#include "with_space.hpp"

namespace coset::perf::on_cuda {

using Space = Kokkos::Cuda;
using detail::NoValue;
using std::uint32_t;
using std::uint64_t;

template <class T>
using Array = Kokkos::View<T*, Kokkos::CudaSpace>;

/// Fills `items` with numbers that are uniform in the low `bits`, and the same for `run` rows at a time.
template <class T>
struct FillRandom {
  T* items;
  int bits;
  std::size_t run;
  uint64_t seed;
  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    items[row] = static_cast<T>(detail::mix_bits(detail::mix_bits(seed) + row / run) >> (64 - bits));
  }
};

template <class T>
struct CountDifferent {
  const T* a;
  const T* b;
  KOKKOS_FUNCTION void operator()(int row, int& count) const { count += a[row] != b[row] ? 1 : 0; }
};

/// The arrays of one case. Without values, those for values are empty.
template <class Key, class Value>
struct Bench {
  using Stored = std::conditional_t<detail::has_values<Value>, Value, Key>;

  struct Table {
    Array<Key> keys;
    Array<Stored> values;

    explicit Table(std::size_t count) : keys("keys", count), values("values", detail::has_values<Value> ? count : 0) {}
    detail::Rows<Key, Value> rows() const { return {keys.data(), reinterpret_cast<Value*>(values.data())}; }
  };

  Session& session;
  std::string name;
  int count = 1 << (session.quick ? 24 : 28);
  Space space;
  Workspace<Space> workspace;
  Table input{static_cast<std::size_t>(count)};
  Table ours{static_cast<std::size_t>(count)};
  Table theirs{static_cast<std::size_t>(count)};

  Bench(Session& to, std::string case_name, int key_bits, std::size_t run = 1)
      : session(to), name(std::move(case_name)) {
    detail::for_each_index(space, "fill", count, FillRandom<Key>{input.keys.data(), key_bits, run, 1});
    detail::for_each_index(space, "fill", input.values.size(), FillRandom<Stored>{input.values.data(), 32, 1, 2});
  }

  /// Times both, in turn.
  void measure(const std::function<void()>& coset, const std::string& peer,
               const std::function<void(CubStorage&)>& cub) {
    CubStorage storage;
    cub(storage);
    const Array<char> block("CUB", storage.bytes);
    storage.data = block.data();
    const double peer_seconds = best_seconds_on(space, 7, [&] { cub(storage); });
    session.record(
        {name, best_seconds_on(space, 7, coset), peer, peer_seconds, {{"items", static_cast<double>(count)}}});
  }

  void measure_against_sort(const std::function<void()>& coset) {
    measure(coset, "cub::DeviceRadixSort", [&](CubStorage& storage) {
      cub_sort(space.cuda_stream(), storage, input.rows().as_const(), theirs.rows(), count);
    });
  }

  template <class T>
  void require_equal(const Array<T>& a, const Array<T>& b) const {
    int different = 0;
    Kokkos::parallel_reduce("compare", Kokkos::RangePolicy<Space>(space, 0, a.size()),
                            CountDifferent<T>{a.data(), b.data()}, different);
    if (different != 0)
      throw std::runtime_error(name + ": Coset and CUB differ in " + std::to_string(different) + " rows");
  }

  void require_equal_tables() const {
    require_equal(ours.keys, theirs.keys);
    require_equal(ours.values, theirs.values);
  }
};

template <class Key, class Value>
void measure_sort(Session& session, const std::string& name, int key_bits = 8 * sizeof(Key), SortOptions options = {}) {
  if (!session.wants(name)) return;
  Bench<Key, Value> bench(session, name, key_bits);
  bench.measure_against_sort([&] {
    if constexpr (detail::has_values<Value>) {
      radix_sort_copy(bench.space, bench.input.keys, bench.input.values, bench.ours.keys, bench.ours.values,
                      bench.workspace, options);
    } else {
      radix_sort_copy(bench.space, bench.input.keys, bench.ours.keys, bench.workspace, options);
    }
  });
  bench.require_equal_tables();
}

/// The form that a GPU gets if it is not NVIDIA's.
template <class Key, class Value>
void measure_portable_sort(Session& session, const std::string& name) {
  if (!session.wants(name)) return;
  using Teams = detail::portable::TiledSortTeams<Space>;
  using Sort = detail::portable::TiledSort<Teams, Key, Value, KeyTraits<Key>>;
  Bench<Key, Value> bench(session, name, 8 * sizeof(Key));
  const std::size_t count = bench.count;
  bench.measure_against_sort([&] {
    detail::lay_out<Sort>(bench.space, bench.workspace, Teams{bench.space}, count, true)
        .run({bench.input.rows().as_const(), bench.ours.rows(), count, {{}, {}, false}});
  });
  bench.require_equal_tables();
}

/// CUB has no top-k, so its users sort.
inline void measure_top_k(Session& session, const std::string& name) {
  if (!session.wants(name)) return;
  Bench<uint64_t, NoValue> bench(session, name, 64);
  const Array<uint64_t> top(bench.ours.keys.data(), bench.count / 16);
  bench.measure_against_sort([&] { top_k(bench.space, bench.input.keys, top, bench.workspace, {.smallest = true}); });
  radix_sort(bench.space, top, bench.workspace);
  bench.require_equal(top, bench.theirs.keys);
}

inline void measure_reduce_by_key(Session& session, const std::string& name, std::size_t run) {
  if (!session.wants(name)) return;
  Bench<uint64_t, uint64_t> bench(session, name, 64, run);
  const Kokkos::View<uint64_t, Kokkos::CudaSpace> runs("runs");
  bench.measure(
      [&] {
        reduce_by_key(bench.space, bench.input.keys, bench.input.values, bench.ours.keys, bench.ours.values, runs,
                      bench.workspace);
      },
      "cub::DeviceReduce",
      [&](CubStorage& storage) {
        cub_sum_by_key(bench.space.cuda_stream(), storage, bench.input.rows().as_const(), bench.theirs.rows(),
                       runs.data(), bench.count);
      });
  bench.require_equal_tables();
}

inline void measure_all(Session& session) {
  measure_sort<uint32_t, NoValue>(session, "u32 keys");
  measure_sort<uint32_t, uint32_t>(session, "u32/u32 pairs");
  measure_sort<uint64_t, NoValue>(session, "u64 keys");
  measure_sort<uint64_t, uint64_t>(session, "u64/u64 pairs");
  measure_sort<uint64_t, NoValue>(session, "u64 keys that use 24 bits", 24);
  measure_sort<uint64_t, NoValue>(session, "u64 keys, not inspected", 64, {.inspect_keys = false});
  measure_portable_sort<uint32_t, NoValue>(session, "portable, u32 keys");
  measure_portable_sort<uint32_t, uint32_t>(session, "portable, u32/u32 pairs");
  measure_portable_sort<uint64_t, NoValue>(session, "portable, u64 keys");
  measure_portable_sort<uint64_t, uint64_t>(session, "portable, u64/u64 pairs");
  measure_top_k(session, "top sixteenth of u64 keys");
  measure_reduce_by_key(session, "u64 sums by key, runs of 3", 3);
  measure_reduce_by_key(session, "u64 sums by key, runs of 1000", 1000);
}

}  // namespace coset::perf::on_cuda

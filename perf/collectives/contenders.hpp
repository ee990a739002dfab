// What the suite `collectives` runs on each tile: the same rounds with Coset, the standard library or Kokkos as the
// contender. The items never leave registers, so the time of memory cannot hide that of the collective.
//
// A contender is a type with
//   using Own = ...;                                                     // a Held: one thread's items
//   template <class Team> static std::size_t scratch_bytes(int team_size);
//   template <class Team> static void run(const Team& team, void* scratch, Own& own);
#pragma once

#include <coset/algorithms/detail/tile.hpp>
#include <coset/algorithms/team_merge_sort.hpp>
#include <coset/algorithms/team_radix_sort.hpp>
#include <coset/algorithms/team_reduce.hpp>
#include <coset/algorithms/team_scan.hpp>
#include <coset/core/kokkos_compat.hpp>
#if __has_include(<Kokkos_NestedSort.hpp>)
#include <Kokkos_NestedSort.hpp>
#define COSET_HAS_SORT_TEAM
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <utility>

namespace coset::perf {

inline constexpr int gpu_team_size = 256;

/// The map from x to scale * x + shift. Their composition does not commute.
struct Affine {
  std::uint64_t scale;
  std::uint64_t shift;
};

struct Compose {
  COSET_INLINE Affine operator()(const Affine& a, const Affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

/// How a type of item is made, changed cheaply between rounds, and checked.
template <class T>
struct ItemOps {
  using Op = Sum;
  COSET_INLINE static T make(std::uint64_t random) { return static_cast<T>(random); }
  COSET_INLINE static T stir(T item) { return item * 0x9e3779b1U + 1; }
  COSET_INLINE static std::uint64_t word(T item) { return item; }
};

template <>
struct ItemOps<Affine> {
  using Op = Compose;
  COSET_INLINE static Affine make(std::uint64_t random) { return {random | 1, random >> 7}; }
  COSET_INLINE static Affine stir(const Affine& item) { return {item.scale + 2, item.shift + 1}; }
  COSET_INLINE static std::uint64_t word(const Affine& item) { return item.scale ^ item.shift; }
};

/// The `N` items that one thread holds.
template <class T, int N, bool WithValues = false>
struct Held {
  using Item = T;
  using Op = typename ItemOps<T>::Op;
  using Value = std::conditional_t<WithValues, std::uint32_t, void>;
  static constexpr int count = N;
  static constexpr bool with_values = WithValues;

  T items[N];
  std::uint32_t values[N];
  std::uint64_t results;  ///< the aggregates seen, added up
};

/// Runs the contender `rounds` times on the tile of this number, and returns a digest of what this thread ends with.
template <class Contender, class Team>
COSET_INLINE std::uint64_t play_rounds(const Team& team, void* scratch, int tile, int rounds) {
  using Own = typename Contender::Own;
  using Ops = ItemOps<typename Own::Item>;
  const std::uint32_t first = (tile * team.team_size() + team.team_rank()) * Own::count;
  Own own{};
  COSET_UNROLL
  for (int i = 0; i < Own::count; ++i) {
    own.items[i] = Ops::make(detail::mix_bits(first + i));
    if (Own::with_values) own.values[i] = first + i;
  }
  COSET_NO_UNROLL
  for (int round = 0; round < rounds; ++round) {
    COSET_UNROLL
    for (int i = 0; i < Own::count; ++i) own.items[i] = Ops::stir(own.items[i]);
    Contender::run(team, scratch, own);
  }
  std::uint64_t digest = own.results;
  COSET_UNROLL
  for (int i = 0; i < Own::count; ++i) digest = digest * 0x100000001b3 + Ops::word(own.items[i]) + own.values[i];
  return digest;
}

template <class H>
struct CosetScan {
  using Own = H;

  template <class Team>
  static std::size_t scratch_bytes(int team_size) {
    return team_scan_scratch_bytes<Team, typename H::Item>(team_size);
  }

  template <class Team>
  COSET_INLINE static void run(const Team& team, void* scratch, H& own) {
    own.results += ItemOps<typename H::Item>::word(team_inclusive_scan(team, scratch, own.items, typename H::Op()));
  }
};

/// Only thread 0 uses the result, since CUB gives it to no other.
template <class H>
struct CosetReduce : CosetScan<H> {
  template <class Team>
  COSET_INLINE static void run(const Team& team, void* scratch, H& own) {
    const auto total = team_reduce(team, scratch, own.items, typename H::Op());
    if (team.team_rank() == 0) own.results += ItemOps<typename H::Item>::word(total);
  }
};

template <class H>
struct CosetMergeSort {
  using Own = H;

  template <class Team>
  static std::size_t scratch_bytes(int team_size) {
    return team_merge_sort_scratch_bytes<Team, typename H::Item, typename H::Value, H::count>(team_size);
  }

  template <class Team>
  COSET_INLINE static void run(const Team& team, void* scratch, H& own) {
    if constexpr (H::with_values) {
      team_merge_sort_pairs(team, scratch, own.items, own.values);
    } else {
      team_merge_sort(team, scratch, own.items);
    }
  }
};

template <class H>
struct CosetRadixSort {
  using Own = H;

  template <class Team>
  static std::size_t scratch_bytes(int team_size) {
    return team_radix_sort_scratch_bytes<Team, typename H::Item, typename H::Value, H::count>(team_size);
  }

  template <class Team>
  COSET_INLINE static void run(const Team& team, void* scratch, H& own) {
    if constexpr (H::with_values) {
      team_radix_sort_pairs(team, scratch, own.items, own.values);
    } else {
      team_radix_sort(team, scratch, own.items);
    }
  }
};

/// The base of contenders that take no scratch from Kokkos.
template <class H>
struct WithoutScratch {
  using Own = H;

  template <class Team>
  static std::size_t scratch_bytes(int /*team_size*/) {
    return 0;
  }
};

/// The standard algorithms serve a team of one host thread.
template <class H>
struct StandardScan : WithoutScratch<H> {
  template <class Team>
  COSET_INLINE static void run(const Team& /*team*/, void* /*scratch*/, [[maybe_unused]] H& own) {
#ifndef __CUDA_ARCH__
    std::inclusive_scan(own.items, own.items + H::count, own.items, typename H::Op());
    own.results += ItemOps<typename H::Item>::word(own.items[H::count - 1]);
#endif
  }
};

template <class H>
struct StandardReduce : WithoutScratch<H> {
  template <class Team>
  COSET_INLINE static void run(const Team& /*team*/, void* /*scratch*/, [[maybe_unused]] H& own) {
#ifndef __CUDA_ARCH__
    own.results += ItemOps<typename H::Item>::word(
        std::accumulate(own.items + 1, own.items + H::count, own.items[0], typename H::Op()));
#endif
  }
};

template <class H>
struct StandardSort : WithoutScratch<H> {
  template <class Team>
  COSET_INLINE static void run(const Team& /*team*/, void* /*scratch*/, [[maybe_unused]] H& own) {
#ifndef __CUDA_ARCH__
    std::array<std::pair<typename H::Item, std::uint32_t>, H::count> pairs;
    for (int i = 0; i < H::count; ++i) pairs[i] = {own.items[i], own.values[i]};
    std::stable_sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (int i = 0; i < H::count; ++i) std::tie(own.items[i], own.values[i]) = pairs[i];
#endif
  }
};

#ifdef COSET_HAS_SORT_TEAM
/// Kokkos sorts a view, so the keys go through scratch.
template <class H>
struct KokkosSort {
  static_assert(!H::with_values, "sort_by_key_team is not stable");
  using Own = H;
  using Item = typename H::Item;

  template <class Team>
  static std::size_t scratch_bytes(int team_size) {
    return sizeof(Item) * H::count * team_size;
  }

  template <class Team>
  COSET_INLINE static void run(const Team& team, void* scratch, H& own) {
    const Kokkos::View<Item*, typename Team::scratch_memory_space, Kokkos::MemoryUnmanaged> keys(
        detail::scratch_array<Item>(scratch), H::count * team.team_size());
    COSET_UNROLL
    for (int i = 0; i < H::count; ++i) keys(team.team_rank() * H::count + i) = own.items[i];
    team.team_barrier();
    Kokkos::Experimental::sort_team(team, keys);
    team.team_barrier();
    COSET_UNROLL
    for (int i = 0; i < H::count; ++i) own.items[i] = keys(team.team_rank() * H::count + i);
  }
};
#endif

}  // namespace coset::perf

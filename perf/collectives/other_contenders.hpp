// The standard library and Kokkos, as the contenders of rounds.hpp.
#pragma once

#include <coset/core/kokkos_compat.hpp>
#if __has_include(<Kokkos_NestedSort.hpp>)
#include <Kokkos_NestedSort.hpp>
#define COSET_HAS_SORT_TEAM
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <tuple>
#include <utility>

#include "rounds.hpp"

namespace coset::perf {

/// The standard algorithms serve a team of one host thread.
template <class H>
struct StandardContender {
  using Own = H;

  template <class Team>
  static std::size_t scratch_bytes(int /*team_size*/) {
    return 0;
  }
};

template <class H>
struct StandardScan : StandardContender<H> {
  template <class Team>
  COSET_INLINE static void run(const Team& /*team*/, void* /*scratch*/, [[maybe_unused]] H& own) {
#ifndef __CUDA_ARCH__
    std::inclusive_scan(own.items, own.items + H::count, own.items, typename H::Op());
    own.results += ItemOps<typename H::Item>::word(own.items[H::count - 1]);
#endif
  }
};

template <class H>
struct StandardReduce : StandardContender<H> {
  template <class Team>
  COSET_INLINE static void run(const Team& /*team*/, void* /*scratch*/, [[maybe_unused]] H& own) {
#ifndef __CUDA_ARCH__
    own.results += ItemOps<typename H::Item>::word(
        std::accumulate(own.items + 1, own.items + H::count, own.items[0], typename H::Op()));
#endif
  }
};

template <class H>
struct StandardSort : StandardContender<H> {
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

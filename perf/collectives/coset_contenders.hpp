// Coset's collectives, as the contenders of rounds.hpp.
#pragma once

#include <coset/algorithms/team_merge_sort.hpp>
#include <coset/algorithms/team_radix_sort.hpp>
#include <coset/algorithms/team_reduce.hpp>
#include <coset/algorithms/team_scan.hpp>

#include <cstddef>

#include "rounds.hpp"

namespace coset::perf {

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

}  // namespace coset::perf

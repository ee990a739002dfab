// The tiled back end's kernels in plain Kokkos. They run on any execution space and take keys of any width.
#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/engine/exact_sum.hpp>
#include <coset/simulation/engine/key_map.hpp>
#include <coset/simulation/engine/tiled/grouping.hpp>
#include <coset/simulation/engine/tiled/tile.hpp>

#include <algorithm>

namespace coset::detail {

struct KokkosOps {
  template <class T>
  static KOKKOS_INLINE_FUNCTION T add(T* to, T amount) {
    return Kokkos::atomic_fetch_add(to, amount);
  }
  template <class T>
  static KOKKOS_INLINE_FUNCTION void bit_or(T* to, T bits) {
    Kokkos::atomic_fetch_or(to, bits);
  }
  template <class T>
  static KOKKOS_INLINE_FUNCTION void max(T* to, T value) {
    Kokkos::atomic_fetch_max(to, value);
  }
  template <class T>
  static KOKKOS_INLINE_FUNCTION bool exchange_if(T* at, T expected, T value) {
    return Kokkos::atomic_compare_exchange(at, expected, value) == expected;
  }
  template <class Team>
  static KOKKOS_INLINE_FUNCTION bool any(const Team& team, void* scratch, bool flag) {
    const unsigned flags[1] = {flag ? 1U : 0U};
    return team_reduce(team, scratch, flags) != 0;
  }
};

template <class Space>
struct PortableKernels {
  using Policy = Kokkos::TeamPolicy<Space>;
  using Team = typename Policy::member_type;
  using Runner = TileRunner<Team, KokkosOps, RealRows>;

  /// What every back end grants a team at level 0, less a margin. Wide keys go to level 1.
  static constexpr std::size_t fast_bytes = is_host_space<Space> ? 24 << 10 : 38 << 10;
  static constexpr int team_size = is_host_space<Space> ? 1 : 256;
  static constexpr std::size_t least_room = 64;

  static std::size_t least_tile_bytes(RealRows format) {
    return TileMemory<RealRows>::bytes(format, {least_room, 0, least_room}, 4 * most_gate_quads);
  }
  static std::size_t tile_bytes(RealRows format) { return std::max(fast_bytes, least_tile_bytes(format)); }

  static void hash_classes(const Space& space, const TilePass& pass) {
    const RealRows format(pass.tables.key_words);
    for_each_index(
        space, "coset::hash_classes", pass.rows,
        KOKKOS_LAMBDA(std::uint64_t index) { hash_class(pass, format, static_cast<std::uint32_t>(index)); });
  }

  static void find_crossing_groups(const Space& space, const TilePass& pass) {
    for_each_index(
        space, "coset::find_crossing_groups", pass.tiles() + 1,
        KOKKOS_LAMBDA(std::uint64_t tile) { find_crossing_group(pass, static_cast<std::uint32_t>(tile)); });
  }

  /// Looks at `probes` evenly spaced rows of a sorted sample, and counts those in PassCounters::crowded.
  static void count_crowded(const Space& space, const TilePass& sample, std::uint32_t probes, TileShape small,
                            TileShape large) {
    for_each_index(
        space, "coset::count_crowded", probes, KOKKOS_LAMBDA(std::uint64_t probe) {
          const auto at = static_cast<std::uint32_t>(probe * sample.rows / probes);
          if (seems_crowded(sample, at, small.largest_group)) KokkosOps::add(&sample.report.counters->crowded[0], 1U);
          if (!seems_crowded(sample, at, large.largest_group)) return;
          KokkosOps::add(&sample.report.counters->crowded[1], 1U);
          count_meetings<KokkosOps>(sample, RealRows(sample.tables.key_words), sample.order[at]);
        });
  }

  struct RunTile {
    TilePass pass;
    std::size_t bytes;

    KOKKOS_FUNCTION void operator()(const Team& team) const {
      void* const memory = take_scratch(team, bytes > fast_bytes ? 1 : 0, bytes);
      Runner(team, take_scratch(team, 0, Runner::scratch_bytes(team.team_size())), memory, pass)
          .run(team.league_rank());
    }
  };

  static void run_tiles(const Space& space, const TilePass& pass) {
    const RunTile kernel{
        pass, TileMemory<RealRows>::bytes(RealRows(pass.tables.key_words), pass.shape, pass.tables.set_words)};
    Kokkos::parallel_for("coset::run_tiles",
                         teams(space, pass.tiles(), team_size, kernel.bytes, Runner::scratch_bytes(team_size)), kernel);
  }

  /// Takes rows through a KeyMap, and marks as gone those that it leaves over the weight limit.
  struct MapRows {
    RealRows format;
    RowTable table;
    std::uint32_t rows;
    const KeyMap::Link* links;
    Truncation truncation;
    RowState* states;  ///< null if the map does not truncate
    Report report;

    KOKKOS_FUNCTION std::size_t bytes(int threads) const { return sizeof(Word) * format.key_words() * threads; }

    KOKKOS_FUNCTION void operator()(const Team& team) const {
      const int threads = team.team_size();
      Word* const scratch = static_cast<Word*>(take_scratch(team, bytes(threads) > fast_bytes ? 1 : 0, bytes(threads)));
      NormSums heavy;
      std::uint64_t gone = 0;
      const std::uint64_t stride = std::uint64_t{1} * team.league_size() * threads;
      for (std::uint64_t index = std::uint64_t{1} * team.league_rank() * threads + team.team_rank(); index < rows;
           index += stride) {
        Word* const row = table.row(static_cast<std::uint32_t>(index), format.row_words());
        const int weight = map_row(format, row, links, scratch + team.team_rank(), threads);
        NormTally tally;
        const bool drops = states != nullptr && truncation.drops_for_weight(weight, format.coefficient(row), tally);
        if (states != nullptr) states[index] = drops ? RowState::gone : RowState::kept;
        heavy += tally.sums();
        gone += drops ? 1 : 0;
        for (int w = 0; w < format.key_words() && !drops; ++w) {
          add_to_support<KokkosOps>(report.support, w, scratch[w * threads + team.team_rank()]);
        }
      }
      if (gone > 0) KokkosOps::add(&report.counters->gone, gone);
      add_atomically<KokkosOps>(report.counters->dropped.heavy, heavy);
    }
  };

  static void map_rows(const Space& space, const MapRows& kernel) {
    const int threads = std::min(team_size, 64);
    const auto league = std::min<std::uint32_t>(divide_up<std::uint32_t>(kernel.rows, threads),
                                                std::max(1, space.concurrency() / threads));
    Kokkos::parallel_for("coset::map_rows", teams(space, league, threads, kernel.bytes(threads), 0), kernel);
  }

  /// Rows add to one of this many exact sums, so that atomics seldom meet.
  static constexpr int value_stripes = 16;

  static void add_values(const Space& space, RealRows format, RowTable table, std::uint32_t rows, const Word* ones,
                         std::uint64_t* limbs) {
    for_each_index(
        space, "coset::add_values", rows, KOKKOS_LAMBDA(std::uint64_t index) {
          const double share =
              basis_state_value(format, table.row(static_cast<std::uint32_t>(index), format.row_words()), ones);
          std::uint64_t* const stripe = limbs + index % value_stripes * ExactSum::limb_count;
          ExactSum::split(share, [&](int limb, std::uint64_t amount) { KokkosOps::add(stripe + limb, amount); });
        });
  }

 private:
  static constexpr std::size_t alignment = 16;

  static KOKKOS_FUNCTION void* take_scratch(const Team& team, int level, std::size_t bytes) {
    return team.team_scratch(level).get_shmem_aligned(bytes, alignment);
  }

  static Policy teams(const Space& space, std::uint32_t league, int threads, std::size_t bytes,
                      std::size_t more_fast_bytes) {
    const bool is_fast = bytes <= fast_bytes;
    Policy policy(space, static_cast<int>(league), threads);
    policy.set_scratch_size(0, Kokkos::PerTeam((is_fast ? bytes : 0) + more_fast_bytes + 2 * alignment));
    if (!is_fast) policy.set_scratch_size(1, Kokkos::PerTeam(bytes + alignment));
    return policy;
  }
};

}  // namespace coset::detail

// The tiled back end's kernels in plain Kokkos. They run on any execution space and take keys of any width.
#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/store/tiled/grouping.hpp>
#include <coset/simulation/store/tiled/tile_runner.hpp>
#include <coset/simulation/terms/key_map.hpp>

#include <algorithm>
#include <vector>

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
  static KOKKOS_INLINE_FUNCTION std::uint32_t exchange(std::uint32_t* at, std::uint32_t value) {
    return Kokkos::atomic_exchange(at, value);
  }
  template <class Team>
  static KOKKOS_INLINE_FUNCTION std::uint32_t count(const Team& team, void* scratch, bool flag) {
    const std::uint32_t flags[1] = {flag ? 1U : 0U};
    return team_reduce(team, scratch, flags);
  }
  static KOKKOS_INLINE_FUNCTION void add_up(std::uint32_t* to, std::uint32_t amount) {
    if (amount != 0) add(to, amount);
  }
  static KOKKOS_INLINE_FUNCTION Word load_once(const Word* at) { return *at; }
};

template <class Space>
struct PortableKernels {
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<is_host_space<Space> ? 0 : 256>>;
  using Team = typename Policy::member_type;
  template <class Coefficient>
  using Runner = TileRunner<Team, KokkosOps, RowFormat<Coefficient, 0>, false>;

  /// What every back end grants a team at level 0, less a margin. The second tier and wide keys go to level 1.
  static constexpr std::size_t fast_bytes = is_host_space<Space> ? 24 << 10 : 38 << 10;
  static constexpr int team_size = is_host_space<Space> ? 1 : 256;

  static std::vector<Tier> tiers(const Space& space) {
    const auto teams = static_cast<std::uint32_t>(std::max(1, space.concurrency() / team_size));
    return {{fast_bytes, team_size, teams},
            {(is_host_space<Space> ? 2 : 4) * fast_bytes, team_size, divide_up(teams, 2U)}};
  }

  static void hash_classes(const Space& space, const TilePass& pass) {
    for_each_index(
        space, "coset::hash_classes", pass.rows, KOKKOS_LAMBDA(std::uint64_t index) {
          hash_class<most_gate_quads, true>(pass, pass.tables.classes, static_cast<std::uint32_t>(index));
        });
  }

  static void find_crossing_groups(const Space& space, const TilePass& pass) {
    for_each_index(
        space, "coset::find_crossing_groups", pass.chunks() + 1,
        KOKKOS_LAMBDA(std::uint64_t chunk) { find_crossing_group(pass, static_cast<std::uint32_t>(chunk)); });
  }

  /// Looks at `probes` evenly spaced rows of a sorted sample, and counts those in PassCounters::crowded.
  static void count_crowded(const Space& space, const TilePass& sample, std::uint32_t probes) {
    for_each_index(
        space, "coset::count_crowded", probes, KOKKOS_LAMBDA(std::uint64_t probe) {
          const auto at = static_cast<std::uint32_t>(probe * sample.rows / probes);
          if (!seems_crowded(sample, at)) return;
          KokkosOps::add(&sample.report.counters->crowded, 1U);
          count_meetings<KokkosOps>(sample, sample.tables.shape, sample.order[at]);
        });
  }

  template <class Coefficient>
  struct RunTiles {
    TilePass pass;

    KOKKOS_FUNCTION void operator()(const Team& team) const {
      void* const memory = take_scratch(team, pass.shape.bytes > fast_bytes ? 1 : 0, pass.shape.bytes);
      void* const scratch = take_scratch(team, 0, tile_scratch_bytes<Team>(team.team_size()));
      Runner<Coefficient>(team, scratch, memory, pass).run(team.league_rank(), team.league_size());
    }
  };

  static void run_tiles(const Space& space, const TilePass& pass, Tier tier) {
    const Policy policy = teams(space, tier.teams, team_size, pass.shape.bytes, tile_scratch_bytes<Team>(team_size));
    if (pass.tables.shape.differentiates()) {
      Kokkos::parallel_for("coset::run_tiles", policy, RunTiles<Differential>{pass});
    } else {
      Kokkos::parallel_for("coset::run_tiles", policy, RunTiles<double>{pass});
    }
  }

  /// Takes rows through a KeyMap, and marks as gone those that it leaves with a string that the rule drops.
  struct MapRows {
    RowShape format;
    RowTable table;
    std::uint32_t rows;
    const KeyMap::Link* links;
    const Word* changed;
    Rule rule;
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
        map_row(format, row, links, changed, scratch + team.team_rank(), threads);
        const auto key_word = [&](int w) { return scratch[w * threads + team.team_rank()]; };
        NormTally tally;
        const bool drops =
            states != nullptr && rule.drops_string(format.key_words(), key_word, format.value(row), tally);
        if (states != nullptr) states[index] = drops ? RowState::gone : RowState::kept;
        heavy += tally.sums();
        gone += drops ? 1 : 0;
        for (int w = 0; w < format.key_words() && !drops; ++w) {
          add_to_support<KokkosOps>(report.support, w, key_word(w));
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

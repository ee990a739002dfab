// Reduce-by-key on CUDA, which reads each row once.
//
// Only counts of runs pass between the blocks that reduce the tiles. Later kernels join the runs that cross tiles, so
// values are always combined in the same way, however the blocks are scheduled.
#pragma once

#include <coset/algorithms/cuda/tile_runs.cuh>
#include <coset/algorithms/cuda/tuning.hpp>
#include <coset/algorithms/detail/teams.hpp>
#include <coset/core/arena.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace coset::detail::gpu {

template <class Result>
struct StartPortion {
  RunPortion<Result> portion;
  const std::uint64_t* run_count;

  COSET_INLINE void operator()(std::size_t word) const {
    portion.status[word] = 0;
    if (word == 0) *portion.earlier = portion.first_row == 0 ? 0 : *run_count;
  }
};

/// The part of a run that lies in some tiles, and whether it reaches the end of the last.
template <class Result>
struct Leads {
  Result value;
  bool is_open;
};

/// Joins the runs that cross tiles. Tiles form groups, so that no thread walks far.
template <class Job, class Result>
struct JoinTiles {
  Job job;
  RunPortion<Result> portion;
  Leads<Result>* groups;
  bool of_groups;  ///< whether this is the first launch, which fills `groups`

  COSET_INLINE void operator()(std::size_t index) const {
    const int tile = static_cast<int>(index) * (of_groups ? run_group_tiles : 1);
    if (!continues(tile)) return;
    if (of_groups) {
      groups[index] = leads_from(tile);
      return;
    }
    const std::uint64_t run = portion.runs[tile].earlier - 1;
    if ((tile > 0 && portion.runs[tile - 1].started == 0) || run >= job.capacity) return;
    Leads<Result> leads = leads_from(tile);
    for (int group = tile / run_group_tiles + 1; leads.is_open && continues(group * run_group_tiles); ++group) {
      leads = {static_cast<Result>(job.op(leads.value, groups[group].value)), groups[group].is_open};
    }
    job.run_values[run] = static_cast<Result>(job.op(job.run_values[run], leads.value));
  }

  [[nodiscard]] COSET_INLINE bool continues(int tile) const {
    return tile < portion.tiles && portion.runs[tile].continues;
  }

  /// Walks from a tile that continues a run, to the end of that run or of the tile's group.
  [[nodiscard]] COSET_INLINE Leads<Result> leads_from(int tile) const {
    Result value = portion.runs[tile].lead;
    while (portion.runs[tile++].started == 0) {
      if (tile % run_group_tiles == 0) return {value, true};
      if (!continues(tile)) break;
      value = static_cast<Result>(job.op(value, portion.runs[tile].lead));
    }
    return {value, false};
  }
};

template <class Result>
class RunSweep {
 public:
  RunSweep(Arena& arena, const Kokkos::Cuda& space, std::size_t count,
           int most_tiles = run_portion_tiles(sizeof(Result)))
      : space_(space),
        count_(count),
        most_tiles_(most_tiles),
        status_(arena.take<unsigned>(most_tiles + 1)),
        earlier_(arena.take<std::uint64_t>(1)),
        runs_(arena.take<ChunkRuns<Result>>(most_tiles)),
        groups_(arena.take<Leads<Result>>(divide_up(most_tiles, run_group_tiles))) {}

  template <class Job>
  void run(const Job& job) const {
    constexpr int items = run_items(sizeof(job.keys[0]) + sizeof(Result));
    constexpr std::size_t tile = run_threads * items;
    if (count_ == 0) for_each_index(space_, "coset::reduce_by_key::start", 1, Fill<std::uint64_t>{job.run_count, 0});
    for (std::size_t first = 0; first < count_; first += tile * most_tiles_) {
      const std::size_t end = lesser(first + tile * most_tiles_, count_);
      const auto tiles = static_cast<int>(divide_up(end - first, tile));
      const RunPortion<Result> portion{first, end, tiles, status_, earlier_, runs_};
      for_each_index(space_, "coset::reduce_by_key::start", tiles + 1, StartPortion<Result>{portion, job.run_count});
      DeviceTeams<Kokkos::Cuda, run_threads, 1>{space_}.run("coset::reduce_by_key::reduce", tiles,
                                                            SweepRuns<Job, Result, run_threads, items>{job, portion});
      if constexpr (!std::is_empty_v<Result>) {
        using Join = JoinTiles<Job, Result>;
        if (tiles > run_group_tiles) {
          for_each_index(space_, "coset::reduce_by_key::join", divide_up(tiles, run_group_tiles),
                         Join{job, portion, groups_, true});
        }
        for_each_index(space_, "coset::reduce_by_key::join", tiles, Join{job, portion, groups_, false});
      }
    }
  }

 private:
  Kokkos::Cuda space_;
  std::size_t count_;
  int most_tiles_;
  unsigned* status_;
  std::uint64_t* earlier_;
  ChunkRuns<Result>* runs_;
  Leads<Result>* groups_;
};

}  // namespace coset::detail::gpu

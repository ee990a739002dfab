// Device-wide reduce-by-key. One kernel counts the runs that start in each chunk, the next reduces within chunks by a
// segmented scan, and the last joins the runs that cross chunks. No team waits for another and nothing is atomic, so
// values are always combined in the same way.
#pragma once

#include <coset/algorithms/detail/run_job.hpp>
#include <coset/algorithms/detail/teams.hpp>
#include <coset/algorithms/portable/tuning.hpp>
#include <coset/algorithms/team_reduce.hpp>
#include <coset/core/arena.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

template <class Job, class Result, int Size>
struct CountRuns {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, std::uint32_t>(Size);
  Job job;
  Chunks chunks;
  ChunkRuns<Result>* runs;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const std::size_t end = chunks.end(chunk);
    std::uint32_t started[1] = {0};
    for (std::size_t first = chunks.begin(chunk) + team.team_rank(); first < end; first += Size * run_items) {
      COSET_UNROLL
      for (int i = 0; i < run_items; ++i) {
        const std::size_t row = first + i * Size;
        started[0] += job.starts_run(lesser(row, end - 1)) && row < end ? 1 : 0;
      }
    }
    const std::uint32_t total = team_reduce(team, scratch, started);
    if (team.team_rank() != 0) return;
    runs[chunk].started = total;
    runs[chunk].continues = !job.starts_run(chunks.begin(chunk));
  }
};

template <class Job, class Result, int Size>
struct ReduceChunk {
  /// Consecutive rows: how many runs start in them, and their part of the last run.
  struct Segment {
    Result value;
    std::uint32_t started;
  };

  static constexpr std::size_t scratch_bytes = greater(team_scan_scratch_bytes<SoloTeam, Segment>(Size),
                                                       team_reduce_scratch_bytes<SoloTeam, std::uint64_t>(Size));
  Job job;
  Chunks chunks;
  ChunkRuns<Result>* runs;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    std::uint64_t own[1] = {0};
    for (int other = team.team_rank(); other < chunk; other += Size) own[0] += runs[other].started;
    const std::uint64_t earlier = team_reduce(team, scratch, own);
    if (team.team_rank() == 0) runs[chunk].earlier = earlier;
    constexpr std::size_t tile = Size * run_items;
    Segment carry{static_cast<Result>(job.values[0]), 0};  // The first tile ignores it.
    std::size_t first = chunks.begin(chunk);
    const std::size_t end = chunks.end(chunk);
    for (; first + tile <= end; first += tile) reduce_tile(team, scratch, chunk, earlier, first, whole_tile, carry);
    if (first < end) reduce_tile(team, scratch, chunk, earlier, first, static_cast<int>(end - first), carry);
  }

  template <class Team>
  COSET_INLINE void reduce_tile(const Team& team, void* scratch, int chunk, std::uint64_t earlier, std::size_t first,
                                int valid, Segment& carry) const {
    const auto join = [this](const Segment& a, const Segment& b) {
      return Segment{b.started != 0 ? b.value : static_cast<Result>(job.op(a.value, b.value)), a.started + b.started};
    };
    const std::size_t end = chunks.end(chunk);
    const std::size_t own_first = first + team.team_rank() * run_items;
    const int mine = Tile<run_items>(team, valid).mine;
    Uninitialized<Segment, run_items> segments;
    bool starts[run_items + 1];
    COSET_UNROLL
    for (int i = 0; i < run_items; ++i) {
      const std::size_t row = i < mine ? own_first + i : first;
      starts[i] = job.starts_run(row) || i >= mine;
      segments.items[i] = {static_cast<Result>(job.values[row]), starts[i] ? 1U : 0U};
    }
    starts[run_items] = job.starts_run(lesser(own_first + run_items, end - 1)) || own_first + run_items >= end;
    if (team.team_rank() == 0 && first != chunks.begin(chunk)) segments.items[0] = join(carry, segments.items[0]);
    carry = team_inclusive_scan(team, scratch, segments.items, join, valid);
    COSET_UNROLL
    for (int i = 0; i < run_items; ++i) {
      if (i >= mine || !starts[i + 1]) continue;
      const Segment& segment = segments.items[i];
      if (segment.started == 0) {
        runs[chunk].lead = segment.value;
      } else if (earlier + segment.started <= job.capacity) {
        job.run_values[earlier + segment.started - 1] = segment.value;
      }
    }
    COSET_UNROLL
    for (int i = 0; i < run_items; ++i) {
      const std::uint64_t run = earlier + segments.items[i].started - 1;
      if (i < mine && starts[i] && run < job.capacity) job.run_keys[run] = job.keys[own_first + i];
    }
  }
};

/// For each chunk, adds the later chunks' leads to the last run that starts in it.
template <class Job, class Result>
struct JoinChunks {
  Job job;
  int chunks;
  const ChunkRuns<Result>* runs;

  COSET_INLINE void operator()(std::size_t index) const {
    const auto chunk = static_cast<int>(index);
    const std::uint64_t started = runs[chunk].earlier + runs[chunk].started;
    if (chunk == chunks - 1) *job.run_count = started;
    if (runs[chunk].started == 0 || started > job.capacity) return;
    Result total = job.run_values[started - 1];
    for (int next = chunk + 1; next < chunks && runs[next].continues; ++next) {
      total = static_cast<Result>(job.op(total, runs[next].lead));
      if (runs[next].started != 0) break;
    }
    job.run_values[started - 1] = total;
  }
};

template <class Teams, class Result>
class RunReduction {
 public:
  RunReduction(Arena& arena, const Teams& teams, std::size_t count)
      : teams_(teams),
        chunks_(count, Teams::size, run_items, run_chunks),
        runs_(arena.take<ChunkRuns<Result>>(run_chunks)) {}

  template <class Job>
  void run(const Job& job) const {
    if (chunks_.rows == 0) {
      for_each_index(teams_.space, "coset::reduce_by_key::join", 1, Fill<std::uint64_t>{job.run_count, 0});
      return;
    }
    teams_.run("coset::reduce_by_key::count", chunks_.count, CountRuns<Job, Result, Teams::size>{job, chunks_, runs_});
    teams_.run("coset::reduce_by_key::reduce", chunks_.count,
               ReduceChunk<Job, Result, Teams::size>{job, chunks_, runs_});
    for_each_index(teams_.space, "coset::reduce_by_key::join", chunks_.count,
                   JoinChunks<Job, Result>{job, chunks_.count, runs_});
  }

 private:
  Teams teams_;
  Chunks chunks_;
  ChunkRuns<Result>* runs_;
};

}  // namespace coset::detail::portable

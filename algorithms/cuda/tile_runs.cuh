// The kernel of the CUDA reduce-by-key. A block reduces the runs within one tile, and learns from the status words of
// the earlier tiles where they go.
#pragma once

#include <coset/algorithms/cuda/status.cuh>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/run_job.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace coset::detail::gpu {

/// The rows of one launch.
template <class Result>
struct RunPortion {
  std::size_t first_row;
  std::size_t end_row;
  int tiles;
  unsigned* status;         ///< a word for each tile, and then the next ticket
  std::uint64_t* earlier;   ///< the runs that start before the portion
  ChunkRuns<Result>* runs;  ///< of each tile
};

/// The sum of the counts of all tiles before `tile`. A whole warp calls this, and each lane looks at one tile. Looking
/// further at once is slower, since the reads hold up the writes that they wait for.
__device__ __forceinline__ unsigned look_back_by_warp(const unsigned* status, int tile, int lane) {
  unsigned sum = 0;
  for (int other = tile - 1 - lane;; other -= warp_size) {
    unsigned word = other >= 0 ? load_status(status + other) : 2 * stage_step;
    while (__any_sync(all_lanes, word < stage_step)) {
      if (word < stage_step) word = load_status(status + other);
    }
    const unsigned totals = __ballot_sync(all_lanes, word >= 2 * stage_step);
    if ((totals & ((1U << lane) - 1)) == 0) sum += word % stage_step;
    if (totals != 0) return shuffle_from(reduce_lanes(sum, Sum(), lane, warp_size), 0);
  }
}

/// Has the L2 cache fetch `Size * N` items from `first` on, if they are in memory.
template <int Size, int N, class Items>
__device__ __forceinline__ void prefetch_tile(const Items& items, std::size_t first, int rank) {
  if constexpr (std::is_pointer_v<Items>) {
    constexpr int line = 128;
    constexpr int bytes = Size * N * sizeof(*items);
    COSET_UNROLL
    for (int offset = 0; offset < bytes; offset += Size * line) {
      const char* const address = reinterpret_cast<const char*>(items + first) + offset + rank * line;
      if (offset + rank * line < bytes) asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
    }
  }
}

template <class Result, int Warps>
struct RunSweepShared {
  Result last[Warps];       ///< each warp's part of its last run
  unsigned started[Warps];  ///< the runs that start in each warp's rows
  bool opens[Warps];        ///< whether a warp's first row starts one
  std::uint64_t earlier;    ///< the runs that start before the tile
  int tile;
};

/// One thread's part in the sweep of a tile. A warp holds `N` stretches of 32 rows. `Whole` says that the tile is full.
/// If it is not, each position past the end is like a run of its own that is neither counted nor written.
template <class Job, class Result, int Size, int N, bool Whole>
class TileRuns {
 public:
  static constexpr int warps = Size / warp_size;
  using Shared = RunSweepShared<Result, warps>;

  __device__ TileRuns(const Job& job, const RunPortion<Result>& portion, Shared& shared, int rank, int tile)
      : job_(job),
        portion_(portion),
        shared_(shared),
        lane_(lane_of(rank)),
        warp_(warp_of(rank)),
        tile_(tile),
        first_(portion.first_row + std::size_t{Size * N} * tile + warp_ * warp_size * N + lane_) {}

  __device__ __forceinline__ void run() {
    load();
    __syncthreads();
    const unsigned started = warp_ == 0 ? publish_count() : 0;
    if constexpr (!std::is_empty_v<Result>) scan_values();
    if (warp_ == 0) find_place(started);
    __syncthreads();
    store();
  }

 private:
  using Key = std::remove_cvref_t<decltype(std::declval<Job>().keys[0])>;

  __device__ int rows_left() const { return static_cast<int>(portion_.end_row - first_); }
  __device__ bool holds(int item) const { return Whole || item * warp_size < rows_left(); }
  __device__ std::size_t row(int item) const { return first_ + (holds(item) ? item * warp_size : rows_left() - 1); }
  __device__ unsigned heads_so_far(int item) const { return heads_[item] & ~(~1U << lane_); }

  __device__ __forceinline__ void load() {
    bool starts[N];
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      keys_.items[i] = job_.keys[row(i)];
      starts[i] = job_.starts_run(row(i));
    }
    COSET_UNROLL
    for (int i = 0; i < N; ++i) values_.items[i] = static_cast<Result>(job_.values[row(i)]);
    unsigned started = 0;
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      heads_[i] = __ballot_sync(all_lanes, starts[i] || !holds(i));
      started += __popc(Whole ? heads_[i] : __ballot_sync(all_lanes, starts[i] && holds(i)));
    }
    if (lane_ != 0) return;
    shared_.started[warp_] = started;
    shared_.opens[warp_] = (heads_[0] & 1) != 0;
  }

  __device__ __forceinline__ unsigned publish_count() const {
    const unsigned started = reduce_lanes(lane_ < warps ? shared_.started[lane_] : 0, Sum(), lane_, warp_size);
    if (lane_ == 0) store_status(portion_.status + tile_, stage_step + started);
    return started;
  }

  /// Combines each value with those before it in its run, as far as the warp holds them.
  __device__ __forceinline__ void scan_values() {
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      Result& value = values_.items[i];
      const int reach = lane_ - (warp_size - 1 - __clz(static_cast<int>(heads_so_far(i) | 1)));
      COSET_UNROLL
      for (int distance = 1; distance < warp_size; distance *= 2) {
        const Result earlier = shuffle_up(value, distance);
        if (distance <= reach) value = static_cast<Result>(job_.op(earlier, value));
      }
    }
    COSET_UNROLL
    for (int i = 1; i < N; ++i) {
      const Result carry = shuffle_from(values_.items[i - 1], warp_size - 1);
      if (heads_so_far(i) == 0) values_.items[i] = static_cast<Result>(job_.op(carry, values_.items[i]));
    }
    if (lane_ == warp_size - 1) shared_.last[warp_] = values_.items[N - 1];
  }

  __device__ __forceinline__ void find_place(unsigned started) const {
    const std::uint64_t before_portion = *portion_.earlier;
    const unsigned before = look_back_by_warp(portion_.status, tile_, lane_);
    if (lane_ != 0) return;
    store_status(portion_.status + tile_, 2 * stage_step + before + started);
    ChunkRuns<Result>& runs = portion_.runs[tile_];
    runs.started = started;
    runs.continues = !shared_.opens[0];
    runs.earlier = shared_.earlier = before_portion + before;
    if (tile_ == portion_.tiles - 1) *job_.run_count = before_portion + before + started;
  }

  /// The part of a run that lies in the warps before this one, of which there is at least one.
  __device__ __forceinline__ Result carry_into_warp() const {
    Result carry = shared_.last[warp_ - 1];
    for (int other = warp_ - 1; other > 0 && shared_.started[other] == 0; --other) {
      carry = static_cast<Result>(job_.op(shared_.last[other - 1], carry));
    }
    return carry;
  }

  /// The first row of a run writes its key, and the last one in the tile its value.
  __device__ __forceinline__ void store() {
    const unsigned before_warp =
        shuffle_from(reduce_lanes(lane_ < warp_ ? shared_.started[lane_] : 0, Sum(), lane_, warp_size), 0);
    const std::uint64_t base = shared_.earlier + before_warp;
    const bool ends_warp = warp_ == warps - 1 || shared_.opens[warp_ + 1];
    unsigned before_item = 0;
    Uninitialized<Result, 1> lead;
    bool ends_lead = false;
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      const unsigned started = before_item + __popc(heads_so_far(i));
      before_item += __popc(heads_[i]);
      const unsigned next = i + 1 < N ? heads_[lesser(i + 1, N - 1)] : unsigned{ends_warp};
      const bool is_last = (__funnelshift_r(heads_[i], next, 1) >> lane_ & 1) != 0 && holds(i);
      const std::uint64_t run = base + started - 1;
      const bool is_written = holds(i) && started != 0 && run < job_.capacity;
      if (is_written && (heads_[i] >> lane_ & 1) != 0) job_.run_keys[run] = keys_.items[i];
      if (is_written && is_last) job_.run_values[run] = values_.items[i];
      if (is_last && started == 0) {
        lead.items[0] = values_.items[i];
        ends_lead = true;
      }
    }
    if (!ends_lead) return;
    if (warp_ > 0) lead.items[0] = static_cast<Result>(job_.op(carry_into_warp(), lead.items[0]));
    if (before_warp == 0) {
      portion_.runs[tile_].lead = lead.items[0];
    } else if (base <= job_.capacity) {
      job_.run_values[base - 1] = lead.items[0];
    }
  }

  const Job& job_;
  const RunPortion<Result>& portion_;
  Shared& shared_;
  int lane_;
  int warp_;
  int tile_;
  std::size_t first_;
  Uninitialized<Key, N> keys_;
  Uninitialized<Result, N> values_;
  unsigned heads_[N];  ///< a bit for each lane whose row starts a run
};

/// Tiles are handed out by tickets, so that a block waits only for blocks that are running.
template <class Job, class Result, int Size, int N>
struct SweepRuns {
  using Shared = RunSweepShared<Result, Size / warp_size>;
  static constexpr std::size_t scratch_bytes = scratch_bytes_for<Shared>(1);
  Job job;
  RunPortion<Result> portion;

  template <class Team>
  COSET_INLINE void operator()([[maybe_unused]] const Team& team, [[maybe_unused]] int index,
                               [[maybe_unused]] void* scratch) const {
#ifdef __CUDA_ARCH__
    // Some block soon draws the ticket of this number, so its rows can be on their way meanwhile.
    const std::size_t first = portion.first_row + std::size_t{Size * N} * index;
    if (first + Size * N <= portion.end_row) {
      prefetch_tile<Size, N>(job.keys, first, team.team_rank());
      prefetch_tile<Size, N>(job.values, first, team.team_rank());
    }
    Shared& shared = *scratch_array<Shared>(scratch);
    if (team.team_rank() == 0) shared.tile = static_cast<int>(atomicAdd(portion.status + portion.tiles, 1));
    __syncthreads();
    const int tile = shared.tile;
    if (portion.first_row + std::size_t{Size * N} * (tile + 1) <= portion.end_row) {
      TileRuns<Job, Result, Size, N, true>(job, portion, shared, team.team_rank(), tile).run();
    } else {
      TileRuns<Job, Result, Size, N, false>(job, portion, shared, team.team_rank(), tile).run();
    }
#endif
  }
};

}  // namespace coset::detail::gpu

// The kernels that finish a sort whose passes covered only the top digits. Rows that tie in those lie in runs.
//
// A row of a short run finds its place by comparing itself with the whole run, in shared memory. The sample makes long
// runs rare, and bounds their length in all likelihood, so each is left to one block.
#pragma once

#include <coset/algorithms/cuda/tuning.hpp>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/merge_rank.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

/// A block looks at a window of rows. It places all but a margin at each end, where its runs may continue.
inline constexpr int ties_threads = 256;
inline constexpr int ties_window = 4096;
inline constexpr int ties_tile = ties_window - 2 * max_short_run;

inline constexpr int long_run_threads = 512;

struct Run {
  std::size_t first;
  std::size_t size;
};

template <class Key, class Value, class Order>
struct Ties {
  Rows<Key, Value> source;
  Rows<Key, Value> target;
  std::size_t count;
  Order sorted;  ///< the bits that the rows are in order of
  Order rest;    ///< the bits below them
  Run* long_runs;
  std::uint64_t* long_run_count;
};

struct TiesWindow {
  unsigned heads[ties_window / warp_size];  ///< a bit for each row that starts a run, and for the end of the rows
  unsigned next_bits[ties_window];          ///< the top 32 of each row's remaining bits

  /// The start of the run around `position`, or a position too far back if the run is long.
  __device__ int run_begin(int position) const {
    int word = warp_of(position);
    unsigned bits = heads[word] & (all_lanes >> (warp_size - 1 - lane_of(position)));
    for (const int stop = word - max_short_run / warp_size; bits == 0 && word > stop;) bits = heads[--word];
    return word * warp_size + warp_size - 1 - __clz(static_cast<int>(bits));
  }

  /// The end of the run around `position`, or a position too far on if the run is long.
  __device__ int run_end(int position) const {
    int word = warp_of(position);
    unsigned bits = heads[word] & (~1U << lane_of(position));
    for (const int stop = word + max_short_run / warp_size; bits == 0 && word < stop;) bits = heads[++word];
    return word * warp_size + __clz(static_cast<int>(__brev(bits)));
  }
};

template <class Key, class Value, class Order>
__device__ __forceinline__ void load_window(const Ties<Key, Value, Order>& job, std::int64_t origin,
                                            TiesWindow& window) {
  constexpr int batch = sizeof(Key) <= 8 ? 8 : 2;
  const auto last_row = static_cast<std::int64_t>(job.count) - 1;
  const int width = lesser(job.rest.end - job.rest.begin, 32);
  // Positions outside [low, high] have no row. They read the nearest one, and position high + 1 is marked as a head.
  const int low = static_cast<int>(greater<std::int64_t>(-origin, 0));
  const int high = static_cast<int>(lesser<std::int64_t>(last_row - origin, ties_window));
  const Key* const keys = job.source.keys + origin;
  for (int first = static_cast<int>(threadIdx.x); first < ties_window; first += batch * ties_threads) {
    Uninitialized<Key, batch> own;
    Uninitialized<Key, batch> previous;
    COSET_UNROLL
    for (int i = 0; i < batch; ++i) {
      own.items[i] = keys[greater(low, lesser(first + i * ties_threads, high))];
      previous.items[i] = keys[greater(low, lesser(first + i * ties_threads - 1, high))];
    }
    COSET_UNROLL
    for (int i = 0; i < batch; ++i) {
      const int position = first + i * ties_threads;
      const bool head = position == low || position > high || !job.sorted.equal(own.items[i], previous.items[i]);
      const unsigned heads = __ballot_sync(all_lanes, head);
      if (lane_of(position) == 0) window.heads[warp_of(position)] = heads;
      window.next_bits[position] = job.rest.digit(own.items[i], job.rest.end - width, width);
    }
  }
}

/// How many rows of the run [begin, end) come before the one at `position`. `keys` is indexed by position too.
template <class Key, class Order>
__device__ __forceinline__ int rank_in_run(const TiesWindow& window, int begin, int end, int position, const Key* keys,
                                           const Order& rest) {
  const unsigned own = window.next_bits[position];
  int smaller = 0;
  int equal = 0;
#pragma unroll 4
  for (int other = begin; other < end; ++other) {
    if (window.next_bits[other] < own) ++smaller;
    if (window.next_bits[other] == own) ++equal;
  }
  if (equal == 1) return smaller;
  const Key key = keys[position];
  COSET_NO_UNROLL
  for (int other = begin; other < end; ++other) {
    if (window.next_bits[other] != own) continue;
    const Key other_key = keys[other];
    if (other < position ? !rest.less(key, other_key) : rest.less(other_key, key)) ++smaller;
  }
  return smaller;
}

/// Finds the end of the long run that starts at row `first`, and puts the run on the list.
template <class Key, class Value, class Order>
__device__ __noinline__ void list_long_run(const Ties<Key, Value, Order>& job, std::size_t first) {
  const Key key = job.source.keys[first];
  const auto inside = [&](std::size_t offset) {
    return offset < job.count - first && job.sorted.equal(key, job.source.keys[first + offset]);
  };
  std::size_t last = max_short_run;
  while (inside(2 * last)) last *= 2;
  for (std::size_t step = last / 2; step > 0; step /= 2) {
    if (inside(last + step)) last += step;
  }
  job.long_runs[atomicAdd(as_atomic(job.long_run_count), 1)] = {first, last + 1};
}

/// One block for each `ties_tile` rows.
template <class Key, class Value, class Order>
__global__ void __launch_bounds__(ties_threads) sort_short_runs(const __grid_constant__ Ties<Key, Value, Order> job) {
  __shared__ TiesWindow window;
  const std::size_t first_row = std::size_t{blockIdx.x} * ties_tile;
  const std::int64_t origin = static_cast<std::int64_t>(first_row) - max_short_run;
  load_window(job, origin, window);
  __syncthreads();
  const Rows<Key, Value> source = job.source.from(origin);
  const Rows<Key, Value> target = job.target.from(origin);
  const int stop = max_short_run + static_cast<int>(lesser<std::size_t>(job.count - first_row, ties_tile));
  for (int position = max_short_run + static_cast<int>(threadIdx.x); position < stop; position += ties_threads) {
    const Key key = source.keys[position];
    Uninitialized<Value, 1> value;
    if constexpr (has_values<Value>) value.items[0] = source.values[position];
    const int begin = window.run_begin(position);
    const int end = window.run_end(position);
    if (end - begin <= max_short_run) {
      const int place = begin + rank_in_run(window, begin, end, position, source.keys, job.rest);
      target.keys[place] = key;
      if constexpr (has_values<Value>) target.values[place] = value.items[0];
    } else if (position == begin) {
      list_long_run(job, origin + position);
    }
  }
}

/// Merge-sorts each listed run, back and forth between its rows of the source and of the target.
template <class Key, class Value, class Order>
__global__ void __launch_bounds__(long_run_threads)
    sort_long_runs(const __grid_constant__ Ties<Key, Value, Order> job) {
  const auto less = [&](const Key& a, const Key& b) { return job.rest.less(a, b); };
  for (std::size_t index = blockIdx.x; index < *job.long_run_count; index += gridDim.x) {
    const Run run = job.long_runs[index];
    Rows<Key, Value> from = job.source.from(run.first);
    Rows<Key, Value> to = job.target.from(run.first);
    // A round with nothing left to merge is a copy, so the last round can always be one that writes to the target.
    for (std::size_t merged = 1; merged < run.size || to.keys == job.target.keys + run.first; merged *= 2) {
      for (std::size_t row = threadIdx.x; row < run.size; row += long_run_threads) {
        to.copy_row(merge_rank(from.keys, run.size, merged, row, less), from.as_const(), row);
      }
      __syncthreads();
      const Rows<Key, Value> written = to;
      to = from;
      from = written;
    }
  }
}

}  // namespace coset::detail::gpu

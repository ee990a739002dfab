// One stable pass by an 8-bit digit that reads and writes each row once (the Onesweep method).
//
// A block orders one tile by digit in shared memory. It learns how many rows of each digit the earlier tiles hold by
// looking back at what they have published: first their own counts, and later their totals with all before them. The
// stages of those status words wrap around from pass to pass, so the words are cleared only once for a sort.
#pragma once

#include <coset/algorithms/cuda/status.cuh>
#include <coset/algorithms/cuda/thread_scan.cuh>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/detail/rows.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::gpu {

template <class Key, class Value, class Order>
struct Sweep {
  Rows<const Key, const Value> source;  ///< one portion of the rows
  unsigned count;                       ///< in the portion
  Rows<Key, Value> target;              ///< all rows
  Order order;
  int shift;
  int width;
  const std::uint64_t* starts;  ///< where the portion's rows of each digit go
  std::uint64_t* next_starts;   ///< receives the same for the next portion
  unsigned* status;             ///< `radix` words for each tile
  unsigned first_stage;         ///< the stage of all words at launch, in place
  unsigned* tickets;            ///< hands out tiles in order, so that a block waits only for blocks that are running
};

template <class Key, class Value, class Shape>
struct SweepShared {
  static constexpr int warps = Shape::threads / warp_size;

  union {
    Key keys[Shape::tile];
    Value values[Shape::tile];
  };
  std::uint64_t offsets[radix];  ///< from a position in the ordered tile to a row of the target
  unsigned places[warps][radix];
  unsigned scan[warps];
  unsigned tile;
};

/// The rows of one digit in all tiles before `tile`, whose status word for that digit is `word`.
__device__ __forceinline__ unsigned look_back(const unsigned* word, unsigned tile, unsigned first_stage) {
  unsigned rows = 0;
  for (; tile > 0; --tile) {
    word -= radix;
    unsigned status = load_status(word) - first_stage;
    while (status < stage_step) status = load_status(word) - first_stage;
    rows += status % stage_step;
    if (status >= 2 * stage_step) break;
  }
  return rows;
}

/// One thread's part in the sweep of a tile. `Whole` says that the tile is full.
template <class Key, class Value, class Order, class Shape, bool Whole>
class TileSweep {
 public:
  __device__ TileSweep(const Sweep<Key, Value, Order>& job, SweepShared<Key, Value, Shape>& shared, unsigned tile)
      : job_(job), shared_(shared), tile_(tile), rows_(Whole ? Shape::tile : job.count - tile * Shape::tile) {}

  __device__ __forceinline__ void run() {
    Uninitialized<Key, items> keys;
    Uninitialized<Value, items> values;
    unsigned ranks[items];
    load(job_.source.keys, keys);
    COSET_UNROLL
    for (int i = 0; i < items; ++i) atomicAdd(places() + digit_of(keys, i), 1);
    __syncthreads();
    const DigitRun run = publish_and_place_digits();
    __syncthreads();
    COSET_UNROLL
    for (int i = 0; i < items; ++i) {
      const unsigned digit = digit_of(keys, i);
      ranks[i] = claim_place(places() + digit, digit, lane(), all_lanes);
      if (holds(loaded(i))) shared_.keys[ranks[i]] = keys.items[i];
    }
    if constexpr (has_values<Value>) load(job_.source.values, values);
    if (threadIdx.x < radix) find_offset(run);
    __syncthreads();
    store(values, ranks);
  }

 private:
  static constexpr int items = Shape::items;

  /// The tile's rows with this thread's digit, once ordered.
  struct DigitRun {
    unsigned first;
    unsigned size;
  };

  __device__ static int lane() { return lane_of(static_cast<int>(threadIdx.x)); }
  __device__ static unsigned warp() { return threadIdx.x / warp_size; }

  /// The positions in the tile that this thread loads, and those in the ordered tile that it stores.
  __device__ static unsigned loaded(int item) { return warp() * warp_size * items + lane() + item * warp_size; }
  __device__ static unsigned stored(int item) { return threadIdx.x + item * Shape::threads; }

  __device__ bool holds(unsigned position) const { return Whole || position < rows_; }
  __device__ unsigned* places() const { return shared_.places[warp()]; }
  __device__ unsigned* status() const { return job_.status + std::size_t{tile_} * radix + threadIdx.x; }

  /// Positions past the end get the last digit, so they stay past the end.
  __device__ unsigned digit_of(const Uninitialized<Key, items>& keys, int item) const {
    return holds(loaded(item)) ? job_.order.digit(keys.items[item], job_.shift, job_.width) : radix - 1;
  }

  template <class T>
  __device__ __forceinline__ void load(const T* source, Uninitialized<T, items>& own) const {
    source += std::size_t{tile_} * Shape::tile + loaded(0);
    COSET_UNROLL
    for (int i = 0; i < items; ++i) {
      if (holds(loaded(i))) own.items[i] = source[i * warp_size];
    }
  }

  /// Publishes the tile's counts, and turns each warp's count of each digit into the position of its first such row.
  __device__ __forceinline__ DigitRun publish_and_place_digits() const {
    constexpr int warps = Shape::threads / warp_size;
    const unsigned digit = threadIdx.x;
    unsigned count = 0;
    unsigned size = 0;
    if (digit < radix) {
      COSET_UNROLL
      for (int warp = 0; warp < warps; ++warp) count += shared_.places[warp][digit];
      size = digit == radix - 1 ? count - (Shape::tile - rows_) : count;
      store_status(status(), job_.first_stage + stage_step + size);
    }
    const unsigned before = scan_by_warps(shared_.scan, count, Sum(), static_cast<int>(digit), radix).before;
    const unsigned first = digit == 0 ? 0 : before;
    if (digit < radix) {
      unsigned place = first;
      COSET_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        const unsigned own = shared_.places[warp][digit];
        shared_.places[warp][digit] = place;
        place += own;
      }
    }
    return {first, size};
  }

  __device__ __forceinline__ void find_offset(DigitRun run) const {
    const std::uint64_t start = job_.starts[threadIdx.x];
    const unsigned before = look_back(status(), tile_, job_.first_stage);
    store_status(status(), job_.first_stage + 2 * stage_step + before + run.size);
    shared_.offsets[threadIdx.x] = start + before - run.first;
    if (tile_ == gridDim.x - 1) job_.next_starts[threadIdx.x] = start + before + run.size;
  }

  /// Writes the ordered keys. The values then take their way through the same shared memory.
  __device__ __forceinline__ void store(const Uninitialized<Value, items>& values,
                                        const unsigned (&ranks)[items]) const {
    unsigned digits[(items + 3) / 4] = {};
    COSET_UNROLL
    for (int i = 0; i < items; ++i) {
      if (!holds(stored(i))) continue;
      const Key key = shared_.keys[stored(i)];
      const unsigned digit = job_.order.digit(key, job_.shift, job_.width);
      job_.target.keys[shared_.offsets[digit] + stored(i)] = key;
      digits[i / 4] |= digit << (i % 4 * radix_bits);
    }
    if constexpr (has_values<Value>) {
      __syncthreads();
      COSET_UNROLL
      for (int i = 0; i < items; ++i) {
        if (holds(loaded(i))) shared_.values[ranks[i]] = values.items[i];
      }
      __syncthreads();
      COSET_UNROLL
      for (int i = 0; i < items; ++i) {
        const unsigned digit = (digits[i / 4] >> (i % 4 * radix_bits)) % radix;
        if (holds(stored(i))) job_.target.values[shared_.offsets[digit] + stored(i)] = shared_.values[stored(i)];
      }
    }
  }

  const Sweep<Key, Value, Order>& job_;
  SweepShared<Key, Value, Shape>& shared_;
  unsigned tile_;
  unsigned rows_;
};

/// One block for each tile, with a SweepShared of dynamic shared memory.
template <class Key, class Value, class Order, class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks)
    sweep(const __grid_constant__ Sweep<Key, Value, Order> job) {
  static_assert(Shape::threads >= radix && Shape::threads % warp_size == 0);
  extern __shared__ __align__(32) std::byte sweep_memory[];
  auto& shared = *reinterpret_cast<SweepShared<Key, Value, Shape>*>(sweep_memory);
  if (threadIdx.x == 0) shared.tile = atomicAdd(job.tickets, 1);
  COSET_UNROLL
  for (int i = 0; i < radix; i += warp_size) shared.places[threadIdx.x / warp_size][i + threadIdx.x % warp_size] = 0;
  __syncthreads();
  const unsigned tile = shared.tile;
  if ((tile + 1) * Shape::tile <= job.count) {
    TileSweep<Key, Value, Order, Shape, true>(job, shared, tile).run();
  } else {
    TileSweep<Key, Value, Order, Shape, false>(job, shared, tile).run();
  }
}

}  // namespace coset::detail::gpu

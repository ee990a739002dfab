// A block has one dictionary from keys to group numbers, and each of its warps has its own state for every group. A
// warp takes fixed rows in a fixed order, and only counts are added atomically, so sums are the same on every run.
//
// Warps only read the dictionary. One that meets a new key stops, and the block enters such keys between two barriers.
#include <coset/algorithms/cuda/runtime.hpp>
#include <coset/algorithms/cuda/warp.cuh>
#include <coset/algorithms/tables/cuda/block_hash.hpp>
#include <coset/algorithms/tables/tuning.hpp>

#include <algorithm>
#include <bit>

namespace coset::detail::tables {
namespace {

using gpu::all_lanes;

constexpr int max_warps = 32;
constexpr int group_bits = std::bit_width(unsigned{block_hash_groups} - 1);
constexpr int slot_bits = group_bits + 3;
constexpr unsigned slot_count = 1U << slot_bits;
constexpr unsigned empty_slot = ~0U;

/// The rows that a thread has in flight, and the tiles that a warp does between two barriers.
template <int Keys>
constexpr int items_for = Keys <= 2 ? 4 : 2;
constexpr int tiles_between_barriers = 32;

struct HashJob {
  Cells keys[block_hash_keys];
  Measure measures[block_hash_measures];
  int state_offsets[block_hash_measures + 1];  ///< in words, within the states of one warp
  int measure_count;
  int most_groups;
  const std::uint64_t* rows;
  PartialGroups partial;
  Word* overflowed;
};

/// The start of a block's shared memory. The codes of the groups follow, and then the states of each warp.
struct Dictionary {
  unsigned slots[slot_count];
  alignas(16) unsigned groups;
};

/// The lanes of a warp whose rows are in one group form a list, in lane order.
struct Peers {
  unsigned lanes;  ///< 0 for a lane with no row
  unsigned group;

  /// Votes on each bit of the group's number. `holders` are the lanes that have a row.
  __device__ __forceinline__ void find_lanes(unsigned holders, bool holds_row) {
    lanes = holders;
    COSET_UNROLL
    for (int bit = 0; bit < group_bits; ++bit) {
      // The select that C++ compiles to makes the whole kernel a fifth slower.
      asm volatile(
          "{ .reg .pred one; .reg .b32 same; setp.ne.u32 one, %1, 0; vote.sync.ballot.b32 same, one, -1;"
          "  @!one not.b32 same, same; and.b32 %0, %0, same; }"
          : "+r"(lanes)
          : "r"(group & (1U << bit)));
    }
    if (!holds_row) lanes = 0;
  }

  [[nodiscard]] __device__ bool led_by(int lane) const { return (lanes & (0 - lanes)) == 1U << lane; }

  /// Gives the first lane of each list the fold of the list, by doubling.
  template <class Fold>
  __device__ __forceinline__ typename Fold::State reduce(Fold fold, typename Fold::State state, int lane) const {
    int next = __ffs(static_cast<int>(lanes & (~1U << lane))) - 1;
    while (__any_sync(all_lanes, next >= 0)) {
      const auto later =
          gpu::shuffle_words(state, [next](unsigned word) { return __shfl_sync(all_lanes, word, next); });
      const int after_next = __shfl_sync(all_lanes, next, next);
      if (next >= 0) {
        state = fold(state, later);
        next = after_next;
      }
    }
    return state;
  }
};

template <int Keys>
class BlockHash {
 public:
  __device__ BlockHash(const HashJob& job, Dictionary& dictionary)
      : job_(job), dictionary_(dictionary), rows_(*job.rows) {}

  __device__ __forceinline__ void run() {
    if (rows_ == 0) return;
    clear();
    const std::size_t tiles = divide_up<std::size_t>(rows_, tile_rows);
    const std::size_t end = tiles * (blockIdx.x + 1) / gridDim.x;
    std::size_t tile = tiles * blockIdx.x / gridDim.x + warp();
    while (__syncthreads_or(tile < end)) {
      Miss miss;
      for (int i = 0; i < tiles_between_barriers && tile < end && add_tile(tile, miss); ++i) tile += warps();
      if (__syncthreads_or(miss.slot != empty_slot) && __syncthreads_or(!enter(miss))) {
        if (threadIdx.x == 0) atomicExch(gpu::as_atomic(job_.overflowed), 1);
        return;
      }
    }
    write_groups();
  }

 private:
  static constexpr int items = items_for<Keys>;
  static constexpr int tile_rows = items * warp_size;

  /// A key that the dictionary lacks, and the empty slot at which the search for it ended.
  struct Miss {
    std::size_t row = 0;
    unsigned slot = empty_slot;
  };

  __device__ static int lane() { return gpu::lane_of(static_cast<int>(threadIdx.x)); }
  __device__ static int warp() { return gpu::warp_of(static_cast<int>(threadIdx.x)); }
  __device__ static int warps() { return gpu::warp_of(static_cast<int>(blockDim.x)); }

  /// The row of an item in its tile. Those past the end repeat the last.
  __device__ static int position(int item, int valid) {
    return valid == tile_rows ? item * warp_size + lane() : lesser(item * warp_size + lane(), valid - 1);
  }

  __device__ Word* codes(int key) const { return reinterpret_cast<Word*>(&dictionary_ + 1) + key * block_hash_groups; }

  template <class Fold>
  __device__ typename Fold::State* states(Fold /*fold*/, int of_warp, int measure) const {
    Word* const words = codes(Keys) + of_warp * job_.state_offsets[job_.measure_count] + job_.state_offsets[measure];
    return reinterpret_cast<typename Fold::State*>(words);
  }

  /// A warp has fewer than 2^32 rows, so its counts take the fast atomics of 32 bits, in the first half of their room.
  __device__ unsigned* counts(int of_warp, int measure) const {
    return reinterpret_cast<unsigned*>(states(IntegerSum(), of_warp, measure));
  }

  __device__ __forceinline__ void clear() const {
    for (unsigned slot = threadIdx.x; slot < slot_count; slot += blockDim.x) dictionary_.slots[slot] = empty_slot;
    if (threadIdx.x == 0) dictionary_.groups = 0;
    for (int measure = 0; measure < job_.measure_count; ++measure) {
      with_fold(job_.measures[measure], [&](auto fold) {
        for (int group = lane(); group < job_.most_groups; group += warp_size) {
          states(fold, warp(), measure)[group] = fold.identity();
        }
      });
    }
  }

  /// Loads this lane's items of a tile of `valid` rows, and has the cache fetch the warp's next tile.
  template <class Convert>
  __device__ __forceinline__ void load(Cells cells, std::size_t first, int valid, Word (&words)[items],
                                       Convert convert) const {
    const std::size_t ahead = first + warps() * tile_rows + lane() * items;
    cells.with_items([&](const auto* column) {
      COSET_UNROLL
      for (int i = 0; i < items; ++i) words[i] = convert(column[first + position(i, valid)]);
      if (ahead < rows_) asm volatile("prefetch.global.L2 [%0];" : : "l"(column + ahead));
    });
  }

  /// The group of a key, or `empty_slot`. Leaves `slot` where the search ended.
  __device__ __forceinline__ unsigned find(const Word (&key_codes)[Keys][items], int item, unsigned& slot) const {
    Word hash = 0;
    COSET_UNROLL
    for (int key = 0; key < Keys; ++key) hash = add_to_hash(hash, key_codes[key][item]);
    for (slot = static_cast<unsigned>(hash >> (64 - slot_bits));; slot = (slot + 1) % slot_count) {
      const unsigned group = dictionary_.slots[slot];
      if (group == empty_slot) return group;
      Word difference = 0;
      COSET_UNROLL
      for (int key = 0; key < Keys; ++key) difference |= codes(key)[group] ^ key_codes[key][item];
      if (difference == 0) return group;
    }
  }

  /// Adds the rows of a tile to the warp's states, unless some lane misses a key.
  __device__ __forceinline__ bool add_tile(std::size_t tile, Miss& miss) const {
    const std::size_t first = tile * tile_rows;
    return first + tile_rows <= rows_ ? add_rows<true>(first, miss) : add_rows<false>(first, miss);
  }

  template <bool Whole>
  __device__ __forceinline__ bool add_rows(std::size_t first, Miss& miss) const {
    const int valid = Whole ? tile_rows : static_cast<int>(rows_ - first);
    Word key_codes[Keys][items];
    COSET_UNROLL
    for (int key = 0; key < Keys; ++key) {
      load(job_.keys[key], first, valid, key_codes[key], [](auto item) { return code_of(item); });
    }
    Peers peers[items];
    COSET_UNROLL
    for (int i = 0; i < items; ++i) {
      unsigned slot = 0;
      peers[i].group = find(key_codes, i, slot);
      if (peers[i].group == empty_slot) miss = {first + position(i, valid), slot};
    }
    if (__any_sync(all_lanes, miss.slot != empty_slot)) return false;
    COSET_UNROLL
    for (int i = 0; i < items; ++i) {
      const bool holds_row = i * warp_size + lane() < valid;
      peers[i].find_lanes(Whole ? all_lanes : __ballot_sync(all_lanes, holds_row), holds_row);
    }
    for (int measure = 0; measure < job_.measure_count; ++measure) accumulate(measure, first, valid, peers);
    return true;
  }

  __device__ __forceinline__ void accumulate(int measure, std::size_t first, int valid,
                                             const Peers (&peers)[items]) const {
    if (job_.measures[measure].counts()) {
      unsigned* const own = counts(warp(), measure);
      COSET_UNROLL
      for (int i = 0; i < items; ++i) {
        if (i * warp_size + lane() < valid) atomicAdd(own + peers[i].group, 1);
      }
      return;
    }
    Word words[items];
    load(job_.measures[measure].values, first, valid, words, [](auto item) { return word_of(item); });
    with_fold(job_.measures[measure], [&](auto fold) {
      auto* const own = states(fold, warp(), measure);
      COSET_UNROLL
      for (int i = 0; i < items; ++i) {
        const auto state = peers[i].reduce(fold, fold.lift(words[i]), lane());
        if (peers[i].led_by(lane())) own[peers[i].group] = fold(own[peers[i].group], state);
        __syncwarp();
      }
    });
  }

  /// Threads with equal keys have the same slot, which one of them wins. The others look again. Returns false if this
  /// block or another has too many groups.
  __device__ __forceinline__ bool enter(const Miss& miss) const {
    if (threadIdx.x == 0 && atomicAdd(gpu::as_atomic(job_.overflowed), 0) != 0) return false;
    if (miss.slot == empty_slot || atomicCAS(dictionary_.slots + miss.slot, empty_slot, 0) != empty_slot) return true;
    const unsigned group = atomicAdd(&dictionary_.groups, 1);
    if (group >= static_cast<unsigned>(job_.most_groups)) return false;
    for (int key = 0; key < Keys; ++key) codes(key)[group] = job_.keys[key].code(miss.row);
    atomicExch(dictionary_.slots + miss.slot, group);
    return true;
  }

  __device__ __forceinline__ void write_groups() const {
    for (unsigned group = threadIdx.x; group < static_cast<unsigned>(job_.most_groups); group += blockDim.x) {
      const std::size_t row = std::size_t{blockIdx.x} * job_.most_groups + group;
      for (int key = 0; key < Keys; ++key) {
        job_.partial.codes(key)[row] = group < dictionary_.groups ? codes(key)[group] : job_.keys[key].code(0);
      }
      for (int measure = 0; measure < job_.measure_count; ++measure) {
        if (job_.measures[measure].counts()) {
          Word total = 0;
          for (int other = 0; other < warps(); ++other) total += counts(other, measure)[group];
          job_.partial.states(measure)[row] = total;
          continue;
        }
        with_fold(job_.measures[measure], [&](auto fold) {
          auto total = fold.identity();
          for (int other = 0; other < warps(); ++other) total = fold(total, states(fold, other, measure)[group]);
          reinterpret_cast<decltype(total)*>(job_.partial.states(measure))[row] = total;
        });
      }
    }
  }

  const HashJob& job_;
  Dictionary& dictionary_;
  std::size_t rows_;
};

template <int Keys>
__global__ void __launch_bounds__(max_warps* warp_size, 1) hash_rows(const __grid_constant__ HashJob job) {
  extern __shared__ Dictionary hash_memory[];
  BlockHash<Keys>(job, hash_memory[0]).run();
}

int group_by_attribute(cudaDeviceAttr attribute) { return gpu::device_attribute(attribute, "coset::group_by"); }

}  // namespace

std::optional<BlockHashPlan> BlockHashPlan::make(const Grouping& grouping, std::size_t rows) {
  if (grouping.keys.size() > block_hash_keys || grouping.measures.size() > block_hash_measures) return {};
  int group_bytes = 0;
  for (const Measure& measure : grouping.measures) group_bytes += state_words(measure) * static_cast<int>(sizeof(Word));
  const auto fixed_bytes =
      static_cast<int>(sizeof(Dictionary) + grouping.keys.size() * block_hash_groups * sizeof(Word));
  const int room = group_by_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - fixed_bytes;
  BlockHashPlan plan;
  plan.warps = std::clamp(room / (block_hash_least_groups * group_bytes), 4, max_warps);
  plan.block_groups = std::min(room / (plan.warps * group_bytes), int{block_hash_groups});
  plan.shared_bytes = fixed_bytes + plan.warps * plan.block_groups * group_bytes;
  plan.blocks = static_cast<int>(
      std::clamp<std::size_t>(rows / (16 * block_hash_groups), 1, group_by_attribute(cudaDevAttrMultiProcessorCount)));
  return plan;
}

void hash_blocks(cudaStream_t stream, const Grouping& grouping, const BlockHashPlan& plan, const std::uint64_t* rows,
                 const PartialGroups& partial, Word* overflowed) {
  HashJob job{{}, {}, {}, 0, plan.block_groups, rows, partial, overflowed};
  std::ranges::copy(grouping.keys, job.keys);
  for (const Measure& measure : grouping.measures) {
    const int index = job.measure_count++;
    job.measures[index] = measure;
    job.state_offsets[index + 1] = job.state_offsets[index] + state_words(measure) * plan.block_groups;
  }
  void (*const kernels[block_hash_keys])(HashJob) = {hash_rows<1>, hash_rows<2>, hash_rows<3>, hash_rows<4>};
  const auto kernel = kernels[grouping.keys.size() - 1];
  gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  group_by_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
             "coset::group_by");
  kernel<<<plan.blocks, plan.warps * warp_size, plan.shared_bytes, stream>>>(job);
  gpu::check(cudaGetLastError(), "coset::group_by");
}

}  // namespace coset::detail::tables

// Device-wide top-k. A radix select finds the k-th key digit by digit from the top, and a stable compaction then writes
// the keys before it and the first of those that tie with it. The host never waits: kernels that turn out to be
// needless return at once.
#pragma once

#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/detail/teams.hpp>
#include <coset/algorithms/portable/find_bucket.hpp>
#include <coset/algorithms/portable/tuning.hpp>
#include <coset/algorithms/team_reduce.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

inline constexpr int select_buckets = 1 << select_bits;

/// What is known of the k-th key. The candidates are the keys that agree with that.
template <class Order>
struct Threshold {
  std::uint64_t words[Order::words];
  int known_from;  ///< its bits from here up are in `words`
  std::uint64_t candidates;
  std::uint64_t wanted;  ///< how many of the candidates are selected

  [[nodiscard]] COSET_INLINE bool settled() const { return wanted == candidates; }

  /// Negative if `key` is selected, 0 if it is a candidate, and positive if it is rejected.
  template <class Key>
  [[nodiscard]] COSET_INLINE int compare(const Order& order, const Key& key) const {
    const Order known = order.narrowed(known_from, order.end);
    COSET_UNROLL
    for (int i = Order::words - 1; i >= 0; --i) {
      const std::uint64_t word = known.word(key, i);
      if (word != words[i]) return word < words[i] ? -1 : 1;
    }
    return 0;
  }
};

/// How many of some keys come before the k-th, and how many tie with it.
struct Tally {
  std::uint64_t selected;
  std::uint64_t candidates;

  COSET_INLINE Tally operator+(const Tally& other) const {
    return {selected + other.selected, candidates + other.candidates};
  }
};

template <class Key, class Order>
struct Selection {
  Chunks chunks;
  Order order;
  const Key* keys;
  Threshold<Order>* threshold;
  std::uint64_t* sizes;  ///< of the buckets of the digit in hand; zero between digits
  Tally* tallies;        ///< for each chunk
};

template <class Key, class Order>
struct CountCandidates {
  static constexpr std::size_t scratch_bytes = scratch_bytes_for<std::uint32_t>(select_buckets);
  Selection<Key, Order> job;
  int shift;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const Threshold<Order> threshold = *job.threshold;
    if (threshold.settled()) return;
    auto* const sizes = scratch_array<std::uint32_t>(scratch);
    for (int digit = team.team_rank(); digit < select_buckets; digit += team.team_size()) sizes[digit] = 0;
    team.team_barrier();
    const Order order = job.order;
    for_each_key(team, job.keys, job.chunks, chunk, [&, low = shift](const Key& key) {
      if (threshold.compare(order, key) != 0) return;
      count_in_scratch(team, sizes + order.digit(key, low, threshold.known_from - low));
    });
    team.team_barrier();
    for (int digit = team.team_rank(); digit < select_buckets; digit += team.team_size()) {
      if (sizes[digit] != 0) Kokkos::atomic_add(job.sizes + digit, std::uint64_t{sizes[digit]});
    }
  }
};

/// Runs on one team, and adds the digit that has just been counted to what is known of the k-th key.
template <class Key, class Order, int Size>
struct NarrowThreshold {
  static constexpr std::size_t scratch_bytes = team_scan_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  Selection<Key, Order> job;
  int shift;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int /*index*/, void* scratch) const {
    Threshold<Order>& threshold = *job.threshold;
    if (threshold.settled()) return;
    find_bucket(team, scratch, job.sizes, select_buckets, threshold.wanted, [&](const Bucket<std::uint64_t>& bucket) {
      threshold.words[shift / 64] |= bucket.digit << (shift % 64);
      if constexpr (Order::words > 1) {
        if (shift / 64 != (threshold.known_from - 1) / 64)
          threshold.words[shift / 64 + 1] |= bucket.digit >> (64 - shift % 64);
      }
      threshold.known_from = shift;
      threshold.candidates = bucket.size;
      threshold.wanted -= bucket.before;
    });
    team.team_barrier();
    for (int digit = team.team_rank(); digit < select_buckets; digit += Size) job.sizes[digit] = 0;
  }
};

template <class Key, class Order, int Size>
struct TallyChunk {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, Tally>(Size);
  Selection<Key, Order> job;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const Threshold<Order> threshold = *job.threshold;
    std::uint32_t selected = 0;
    std::uint32_t candidates = 0;
    for_each_key(team, job.keys, job.chunks, chunk, [&](const Key& key) {
      const int side = threshold.compare(job.order, key);
      selected += side < 0 ? 1 : 0;
      candidates += side == 0 ? 1 : 0;
    });
    const Tally own[1] = {{selected, candidates}};
    const Tally total = team_reduce(team, scratch, own);
    if (team.team_rank() == 0) job.tallies[chunk] = total;
  }
};

template <class Key, class Value, class Order, int Size>
struct WriteSelected {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, Tally>(Size);
  Selection<Key, Order> job;
  const Value* values;
  Rows<Key, Value> output;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const Threshold<Order> threshold = *job.threshold;
    Tally earlier[1] = {{0, 0}};
    for (int other = team.team_rank(); other < chunk; other += Size) earlier[0] = earlier[0] + job.tallies[other];
    Tally before = team_reduce(team, scratch, earlier);
    const std::uint64_t last_place = place(before + job.tallies[chunk], threshold);
    for (std::size_t first = job.chunks.begin(chunk); place(before, threshold) < last_place;
         first += Size * select_items) {
      before = before + write_tile(team, scratch, threshold, first, before);
    }
  }

  /// The place in the output of the next key taken, after rows that hold `before`.
  COSET_INLINE static std::uint64_t place(const Tally& before, const Threshold<Order>& threshold) {
    return before.selected + lesser(before.candidates, threshold.wanted);
  }

  template <class Team>
  COSET_INLINE Tally write_tile(const Team& team, void* scratch, const Threshold<Order>& threshold, std::size_t first,
                                Tally before) const {
    first += team.team_rank() * select_items;
    int sides[select_items];
    std::uint32_t packed[1] = {0};  // selected keys in the low half, and candidates in the high
    COSET_UNROLL
    for (int i = 0; i < select_items; ++i) {
      const int side = threshold.compare(job.order, job.keys[lesser(first + i, job.chunks.rows - 1)]);
      sides[i] = first + i < job.chunks.rows ? side : 1;
      packed[0] += (sides[i] < 0 ? 1 : 0) + (sides[i] == 0 ? 1 << 16 : 0);
    }
    const bool any = packed[0] != 0;
    const std::uint32_t total = team_exclusive_scan(team, scratch, packed, 0);
    before = before + Tally{packed[0] & 0xffff, packed[0] >> 16};
    if (any) {
      COSET_UNROLL
      for (int i = 0; i < select_items; ++i) {
        if (sides[i] < 0 || (sides[i] == 0 && before.candidates < threshold.wanted)) {
          output.copy_row(place(before, threshold), {job.keys, values}, first + i);
        }
        before = before + Tally{sides[i] < 0, sides[i] == 0};
      }
    }
    return {total & 0xffff, total >> 16};
  }
};

template <class Teams, class Key, class Decomposer>
class RadixSelect {
 public:
  using Order = KeyOrder<Key, Decomposer>;

  RadixSelect(Arena& arena, const Teams& teams, std::size_t count)
      : teams_(teams),
        chunks_(count, Teams::size, select_items, select_chunks(Teams::size)),
        threshold_(arena.take<Threshold<Order>>(1)),
        sizes_(arena.take<std::uint64_t>(select_buckets)),
        tallies_(arena.take<Tally>(select_chunks(Teams::size))) {}

  /// Writes the `k` rows that come first in `order`. `k` is from 1 to the count.
  template <class Value>
  void run(Rows<const Key, const Value> input, Rows<Key, Value> output, std::size_t k, const Order& order) const {
    constexpr int size = Teams::size;
    const Selection<Key, Order> job{chunks_, order, input.keys, threshold_, sizes_, tallies_};
    for_each_index(teams_.space, "coset::top_k::start", 1,
                   Fill<Threshold<Order>>{threshold_, {{}, order.end, chunks_.rows, k}});
    for_each_index(teams_.space, "coset::top_k::start", select_buckets, Fill<std::uint64_t>{sizes_, 0});
    for (int end = order.end; end > order.begin; end -= select_bits) {
      const int shift = greater(order.begin, end - select_bits);
      teams_.run("coset::top_k::count", chunks_.count, CountCandidates<Key, Order>{job, shift});
      teams_.run("coset::top_k::narrow", 1, NarrowThreshold<Key, Order, size>{job, shift});
    }
    teams_.run("coset::top_k::tally", chunks_.count, TallyChunk<Key, Order, size>{job});
    teams_.run("coset::top_k::write", chunks_.count, WriteSelected<Key, Value, Order, size>{job, input.values, output});
  }

 private:
  Teams teams_;
  Chunks chunks_;
  Threshold<Order>* threshold_;
  std::uint64_t* sizes_;
  Tally* tallies_;
};

}  // namespace coset::detail::portable

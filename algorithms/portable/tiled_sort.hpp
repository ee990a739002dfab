// The portable device-wide sort, for GPUs of any warp width. It uses no warp instruction, and no team waits for
// another.
//
// A pass by an 8-bit digit is three kernels: count the digits of each chunk, scan those counts, and scatter. A team
// orders each tile of its chunk in scratch before it scatters it, so that rows with one digit are written together.
#pragma once

#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/detail/teams.hpp>
#include <coset/algorithms/portable/tile_radix_sort.hpp>
#include <coset/algorithms/team_reduce.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail::portable {

/// Items for each thread. Odd counts meet no bank conflicts.
constexpr int tiled_sort_items(std::size_t row_bytes) {
  if (row_bytes <= 8) return 15;
  return row_bytes <= 16 ? 9 : 3;
}

inline constexpr std::size_t tiled_sort_chunks = 4096;

/// Keys are inspected if their count times their digits reaches this. Below it, the read-back outweighs the gain.
inline constexpr std::size_t tiled_sort_inspect_from = std::size_t{1} << 22;

template <class Key, class Order>
struct DigitPass {
  Chunks chunks;
  Order order;
  int shift;
  int width;
  std::uint64_t* counts;  ///< for each digit and chunk: its rows, and after the scan those in earlier chunks
  std::uint64_t* totals;  ///< for each digit

  [[nodiscard]] COSET_INLINE std::uint32_t digit(const Key& key) const { return order.digit(key, shift, width); }
  [[nodiscard]] COSET_INLINE std::uint64_t& count(int digit, int chunk) const {
    return counts[digit * chunks.count + chunk];
  }
};

template <class Key, class Order, int Size>
struct InspectChunk {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  Chunks chunks;
  Order order;
  const Key* keys;
  VaryingBits<Order::words>* varying;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const Key reference = keys[0];
    VaryingBits<Order::words> own;
    for_each_key(team, keys, chunks, chunk, [&](const Key& key) { own.add(order, key, reference); });
    for (int i = 0; i < Order::words; ++i) {
      const std::uint64_t word[1] = {own.words[i]};
      const std::uint64_t merged = team_reduce(PortableTeam<Team>{team}, scratch, word, BitOr());
      if (team.team_rank() == 0) Kokkos::atomic_fetch_or(varying->words + i, merged);
    }
  }
};

template <class Key, class Order>
struct CountChunk {
  static constexpr std::size_t scratch_bytes = scratch_bytes_for<std::uint32_t>(radix);
  DigitPass<Key, Order> pass;
  const Key* keys;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    auto* const counts = scratch_array<std::uint32_t>(scratch);
    for (int digit = team.team_rank(); digit < radix; digit += team.team_size()) counts[digit] = 0;
    team.team_barrier();
    for_each_key(team, keys, pass.chunks, chunk,
                 [&](const Key& key) { count_in_scratch(team, counts + pass.digit(key)); });
    team.team_barrier();
    for (int digit = team.team_rank(); digit < radix; digit += team.team_size())
      pass.count(digit, chunk) = counts[digit];
  }
};

/// Writes the exclusive sums of `count` numbers, which may overwrite them, and returns their total.
template <class Team>
COSET_INLINE std::uint64_t exclusive_sums(const Team& team, void* scratch, const std::uint64_t* numbers, int count,
                                          std::uint64_t* sums) {
  const int share = divide_up(count, team.team_size());
  const int first = team.team_rank() * share;
  const int last = lesser(first + share, count);
  std::uint64_t sum[1] = {0};
  for (int i = first; i < last; ++i) sum[0] += numbers[i];
  const std::uint64_t total = team_exclusive_scan(team, scratch, sum, 0);
  for (int i = first; i < last; ++i) {
    const std::uint64_t number = numbers[i];
    sums[i] = sum[0];
    sum[0] += number;
  }
  return total;
}

template <class Key, class Order, int Size>
struct ScanDigit {
  static constexpr std::size_t scratch_bytes = team_scan_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  DigitPass<Key, Order> pass;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int digit, void* scratch) const {
    std::uint64_t* const counts = &pass.count(digit, 0);
    const std::uint64_t total = exclusive_sums(PortableTeam<Team>{team}, scratch, counts, pass.chunks.count, counts);
    if (team.team_rank() == 0) pass.totals[digit] = total;
  }
};

template <class Key, class Value, class Order, int Size, int N>
struct ScatterChunk {
  struct Places {
    std::uint64_t next[radix];  ///< the row of the target that the digit's next row goes to
    std::uint32_t ends[radix];  ///< where the digit's rows end in the ordered tile, or 0 if it has none
  };

  static constexpr std::size_t scratch_bytes =
      sizeof(Places) + greater(greater(rank_scratch_bytes<SoloTeam>(Size), exchange_bytes<Key, Value, N>(Size)),
                               team_scan_scratch_bytes<SoloTeam, std::uint64_t>(Size));

  DigitPass<Key, Order> pass;
  Rows<const Key, const Value> source;
  Rows<Key, Value> target;

  template <class Team>
  COSET_INLINE void operator()(const Team& any_team, int chunk, void* all_scratch) const {
    const PortableTeam<Team> team{any_team};
    Places& places = *scratch_array<Places>(all_scratch);
    void* const scratch = scratch_array<char>(all_scratch, sizeof(Places));
    exclusive_sums(team, scratch, pass.totals, radix, places.next);
    team.team_barrier();
    for (int digit = team.team_rank(); digit < radix; digit += Size) {
      places.next[digit] += pass.count(digit, chunk);
      places.ends[digit] = 0;
    }
    constexpr std::size_t tile = Size * N;
    std::size_t first = pass.chunks.begin(chunk);
    const std::size_t end = pass.chunks.end(chunk);
    for (; first + tile <= end; first += tile) scatter_tile(team, scratch, places, first, Tile<N>(team, whole_tile));
    if (first < end) scatter_tile(team, scratch, places, first, Tile<N>(team, static_cast<int>(end - first)));
  }

  template <class Team, class T>
  COSET_INLINE static void load(const Team& team, void* scratch, const T* from, Tile<N> tile, T (&items)[N]) {
    COSET_UNROLL
    for (int i = 0; i < N; ++i) items[i] = from[tile.holds(striped(team)[i]) ? striped(team)[i] : 0];
    exchange(team, scratch, items, striped(team), blocked<N>(team));
  }

  template <class Team>
  COSET_INLINE void scatter_tile(const Team& team, void* scratch, Places& places, std::size_t first,
                                 Tile<N> tile) const {
    Uninitialized<Key, N> keys;
    Uninitialized<Value, N> values;
    int ranks[N];
    load(team, scratch, source.keys + first, tile, keys.items);
    if constexpr (has_values<Value>) load(team, scratch, source.values + first, tile, values.items);
    const int low_width = lesser(pass.width, rank_bits);
    rank_keys(team, scratch, keys.items, tile.mine, pass.order, pass.shift, low_width, ranks);
    if (pass.width > low_width) {
      exchange(team, scratch, keys.items, ranks, blocked<N>(team));
      exchange(team, scratch, values.items, ranks, blocked<N>(team));
      rank_keys(team, scratch, keys.items, tile.mine, pass.order, pass.shift + low_width, pass.width - low_width,
                ranks);
    }
    exchange(team, scratch, values.items, ranks, striped(team));
    const ScratchTile<Key, N> ordered(scratch);
    COSET_UNROLL
    for (int i = 0; i < N; ++i) ordered[ranks[i]] = keys.items[i];
    team.team_barrier();
    store(team, places, ordered, values.items, tile);
  }

  template <class Team>
  COSET_INLINE void store(const Team& team, Places& places, const ScratchTile<Key, N>& ordered,
                          const Value (&values)[N], Tile<N> tile) const {
    // While the tile is written, `next` is lowered by where the digit starts in it.
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      const int position = striped(team)[i];
      if (position == 0 || !tile.holds(position)) continue;
      const std::uint32_t digit = pass.digit(ordered[position]);
      const std::uint32_t previous = pass.digit(ordered[position - 1]);
      if (digit == previous) continue;
      places.next[digit] -= position;
      places.ends[previous] = position;
    }
    if (team.team_rank() == 0) places.ends[pass.digit(ordered[tile.items - 1])] = tile.items;
    team.team_barrier();
    COSET_UNROLL
    for (int i = 0; i < N; ++i) {
      const int position = striped(team)[i];
      if (!tile.holds(position)) continue;
      const Key key = ordered[position];
      const std::uint64_t row = places.next[pass.digit(key)] + position;
      target.keys[row] = key;
      if constexpr (has_values<Value>) target.values[row] = values[i];
    }
    team.team_barrier();
    for (int digit = team.team_rank(); digit < radix; digit += Size) {
      places.next[digit] += places.ends[digit];
      places.ends[digit] = 0;
    }
  }
};

template <class Teams, class Key, class Value, class Decomposer,
          int N = tiled_sort_items(sizeof(Key) + value_bytes<Value>)>
class TiledSort {
 public:
  using Job = SortJob<Key, Value, Decomposer>;

  TiledSort(Arena& arena, const Teams& teams, std::size_t count, bool inspect_keys,
            std::size_t inspect_from = tiled_sort_inspect_from)
      : teams_(teams),
        chunks_(count, Teams::size, N, tiled_sort_chunks),
        inspect_from_(inspect_keys ? inspect_from : SIZE_MAX),
        spare_(Rows<Key, Value>::take(arena, count)),
        counts_(arena.take<std::uint64_t>(radix *
                                          lesser(divide_up<std::size_t>(count, Teams::size * N), tiled_sort_chunks))),
        totals_(arena.take<std::uint64_t>(radix)),
        varying_(arena.take<Varying>(1)) {}

  /// `job.count` is the count that this was made for, and is not 0.
  void run(const Job& job) const {
    const Order& order = job.order;
    const std::size_t digits = divide_up(order.end - order.begin, radix_bits);
    const bool inspected = digits > 1 && job.count * digits >= inspect_from_;
    const Varying varying = inspected ? inspect(job) : Varying();
    const auto needs_pass = [&](int shift) { return !inspected || varying.any(shift, radix_bits); };
    int passes = 0;
    for (int shift = order.begin; shift < order.end; shift += radix_bits) passes += needs_pass(shift) ? 1 : 0;

    Rows<const Key, const Value> source = job.input;
    for (int shift = order.begin; shift < order.end; shift += radix_bits) {
      if (!needs_pass(shift)) continue;
      const Rows<Key, Value> target = next_buffer(source.keys, job.output, spare_, passes--);
      const DigitPass<Key, Order> pass{chunks_, order, shift, lesser(order.end - shift, radix_bits), counts_, totals_};
      teams_.run("coset::radix_sort::count", chunks_.count, CountChunk<Key, Order>{pass, source.keys});
      teams_.run("coset::radix_sort::scan", radix, ScanDigit<Key, Order, Teams::size>{pass});
      teams_.run("coset::radix_sort::scatter", chunks_.count,
                 ScatterChunk<Key, Value, Order, Teams::size, N>{pass, source, target});
      source = target.as_const();
    }
    if (source.keys != job.output.keys) {
      for_each_index(teams_.space, "coset::radix_sort::copy", job.count, CopyRows<Key, Value>{source, job.output});
    }
  }

 private:
  using Order = KeyOrder<Key, Decomposer>;
  using Varying = VaryingBits<Order::words>;

  /// Makes the one read-back.
  [[nodiscard]] Varying inspect(const Job& job) const {
    for_each_index(teams_.space, "coset::radix_sort::inspect", 1, Fill<Varying>{varying_, {}});
    teams_.run("coset::radix_sort::inspect", chunks_.count,
               InspectChunk<Key, Order, Teams::size>{chunks_, job.order, job.input.keys, varying_});
    return read_back(teams_.space, "coset::radix_sort::inspect", varying_);
  }

  Teams teams_;
  Chunks chunks_;
  std::size_t inspect_from_;
  Rows<Key, Value> spare_;
  std::uint64_t* counts_;
  std::uint64_t* totals_;
  Varying* varying_;
};

}  // namespace coset::detail::portable

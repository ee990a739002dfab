// The kernels that finish a sort whose passes covered only the top digits. Rows that tie in those lie in runs. The
// kernels have the form that teams.hpp describes, and need no Kokkos.
//
// A row of a short run finds its place by comparing itself with the whole run, in scratch. The sample makes long runs
// rare, and bounds their length in all likelihood, so each is left to one team.
#pragma once

#include <coset/algorithms/detail/atomics.hpp>
#include <coset/algorithms/detail/rows.hpp>
#include <coset/algorithms/merge_rank.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

inline constexpr int max_short_run = 128;

/// A team looks at a window of rows. It places all but a margin at each end, where its runs may continue.
inline constexpr int ties_window = 4096;
inline constexpr int ties_tile = ties_window - 2 * max_short_run;

struct LongRun {
  std::size_t first;
  std::size_t size;
};

template <class Key, class Value, class Order>
struct Ties {
  Rows<Key, Value> source;
  Rows<Key, Value> target;
  std::size_t count;
  Order sorted;                   ///< the bits that the rows are in order of
  Order rest;                     ///< the bits below them
  LongRun* long_runs;             ///< room for `count / max_short_run`
  std::uint64_t* long_run_count;  ///< zero at first
};

struct TiesWindow {
  static constexpr int word_bits = 32;
  static constexpr int words = ties_window / word_bits;

  /// The top 31 of each row's remaining bits, above a bit that is set if it starts a run or lies past the end.
  std::uint32_t rows[ties_window];
  std::uint32_t heads[words];  ///< those low bits, side by side

  /// Threads start at different bits, and so in different banks.
  COSET_INLINE void gather_heads(unsigned word) {
    std::uint32_t bits = 0;
    COSET_UNROLL
    for (unsigned i = 0; i < word_bits; ++i) {
      const unsigned bit = (word + i) % word_bits;
      bits |= (rows[word * word_bits + bit] & 1) << bit;
    }
    heads[word] = bits;
  }

  /// The start of the run around `position`, or a position too far back if the run is long.
  [[nodiscard]] COSET_INLINE int run_begin(unsigned position) const {
    auto word = static_cast<int>(position / word_bits);
    std::uint32_t bits = heads[word] & ~(~1U << position % word_bits);
    for (const int stop = word - max_short_run / word_bits; bits == 0 && word > stop;) bits = heads[--word];
    return word * word_bits + highest_bit(bits);
  }

  /// The end of the run around `position`, or a position too far on if the run is long.
  [[nodiscard]] COSET_INLINE int run_end(unsigned position) const {
    auto word = static_cast<int>(position / word_bits);
    std::uint32_t bits = heads[word] & (~1U << position % word_bits);
    for (const int stop = word + max_short_run / word_bits; bits == 0 && word < stop;) bits = heads[++word];
    return word * word_bits + highest_bit(~bits & (bits - 1)) + 1;
  }

  COSET_INLINE static int highest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return word_bits - 1 - __clz(static_cast<int>(bits));
#else
    return bits == 0 ? -1 : word_bits - 1 - __builtin_clz(bits);
#endif
  }
};

/// Places the rows of short runs, and lists the long ones.
template <class Key, class Value, class Order, int Size>
struct SortShortRuns {
  static constexpr std::size_t scratch_bytes = sizeof(TiesWindow);
  Ties<Key, Value, Order> job;

  [[nodiscard]] int teams() const { return static_cast<int>(divide_up<std::size_t>(job.count, ties_tile)); }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int index, void* scratch) const {
    TiesWindow& window = *scratch_array<TiesWindow>(scratch);
    const std::size_t first_row = std::size_t{ties_tile} * index;
    const std::int64_t origin = static_cast<std::int64_t>(first_row) - max_short_run;
    load(team.team_rank(), origin, window);
    barrier(team);
    for (int word = team.team_rank(); word < TiesWindow::words; word += Size) window.gather_heads(word);
    barrier(team);
    const Rows<Key, Value> source = job.source.from(origin);
    const Rows<Key, Value> target = job.target.from(origin);
    const int stop = max_short_run + static_cast<int>(lesser<std::size_t>(job.count - first_row, ties_tile));
    for (int position = max_short_run + team.team_rank(); position < stop; position += Size) {
      const Key key = source.keys[position];
      Uninitialized<Value, 1> value;
      if constexpr (has_values<Value>) value.items[0] = source.values[position];
      const int begin = window.run_begin(position);
      const int end = window.run_end(position);
      if (end - begin <= max_short_run) {
        const int place = begin + rank_in_run(window, begin, end, position, source.keys);
        target.keys[place] = key;
        if constexpr (has_values<Value>) target.values[place] = value.items[0];
      } else if (position == begin) {
        list_long_run(origin + position);
      }
    }
  }

  COSET_INLINE void load(int rank, std::int64_t origin, TiesWindow& window) const {
    constexpr int batch = sizeof(Key) <= 8 ? 8 : 2;
    const auto last_row = static_cast<std::int64_t>(job.count) - 1;
    const int width = lesser(job.rest.end - job.rest.begin, 31);
    // Positions outside [low, high] have no row, and read the nearest one.
    const int low = static_cast<int>(greater<std::int64_t>(-origin, 0));
    const int high = static_cast<int>(lesser<std::int64_t>(last_row - origin, ties_window));
    const Key* const keys = job.source.keys + origin;
    for (int first = rank; first < ties_window; first += batch * Size) {
      Uninitialized<Key, batch> own;
      Uninitialized<Key, batch> previous;
      COSET_UNROLL
      for (int i = 0; i < batch; ++i) {
        own.items[i] = keys[greater(low, lesser(first + i * Size, high))];
        previous.items[i] = keys[greater(low, lesser(first + i * Size - 1, high))];
      }
      COSET_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int position = first + i * Size;
        if (ties_window % (batch * Size) != 0 && position >= ties_window) continue;
        const bool head = position == low || position > high || !job.sorted.equal(own.items[i], previous.items[i]);
        window.rows[position] = job.rest.digit(own.items[i], job.rest.end - width, width) << 1 | (head ? 1U : 0U);
      }
    }
  }

  /// How many rows of the run [begin, end) come before the one at `position`. `keys` is indexed by position too.
  COSET_INLINE int rank_in_run(const TiesWindow& window, int begin, int end, int position, const Key* keys) const {
    const std::uint32_t own = window.rows[position] | 1;
    int smaller = 0;
    int not_greater = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (int other = begin; other < end; ++other) {
      if (window.rows[other] < own - 1) ++smaller;
      if (window.rows[other] <= own) ++not_greater;
    }
    if (not_greater == smaller + 1) return smaller;
    const Key key = keys[position];
    COSET_NO_UNROLL
    for (int other = begin; other < end; ++other) {
      if ((window.rows[other] | 1) != own) continue;
      const Key other_key = keys[other];
      if (other < position ? !job.rest.less(key, other_key) : job.rest.less(other_key, key)) ++smaller;
    }
    return smaller;
  }

  /// Finds the end of the long run that starts at row `first`, and puts the run on the list.
  COSET_INLINE void list_long_run(std::size_t first) const {
    const Key key = job.source.keys[first];
    const auto inside = [&](std::size_t offset) {
      return offset < job.count - first && job.sorted.equal(key, job.source.keys[first + offset]);
    };
    std::size_t last = max_short_run;
    COSET_NO_UNROLL
    while (inside(2 * last)) last *= 2;
    COSET_NO_UNROLL
    for (std::size_t step = last / 2; step > 0; step /= 2) {
      if (inside(last + step)) last += step;
    }
    job.long_runs[fetch_add(job.long_run_count, 1)] = {first, last + 1};
  }
};

/// Merge-sorts each listed run, back and forth between its rows of the source and of the target.
template <class Key, class Value, class Order>
struct SortLongRuns {
  static constexpr std::size_t scratch_bytes = 0;
  Ties<Key, Value, Order> job;

  /// Enough to fill a device.
  [[nodiscard]] COSET_INLINE int teams() const {
    return static_cast<int>(lesser<std::size_t>(divide_up<std::size_t>(job.count, ties_tile), 1024));
  }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int first, void* /*scratch*/) const {
    const auto less = [&](const Key& a, const Key& b) { return job.rest.less(a, b); };
    for (std::size_t index = first; index < *job.long_run_count; index += teams()) {
      const LongRun run = job.long_runs[index];
      Rows<Key, Value> from = job.source.from(run.first);
      Rows<Key, Value> to = job.target.from(run.first);
      // A round with nothing left to merge is a copy, so the last round can always be one that writes to the target.
      for (std::size_t merged = 1; merged < run.size || to.keys == job.target.keys + run.first; merged *= 2) {
        for (std::size_t row = team.team_rank(); row < run.size; row += team.team_size()) {
          to.copy_row(merge_rank(from.keys, run.size, merged, row, less), from.as_const(), row);
        }
        barrier(team);
        const Rows<Key, Value> written = to;
        to = from;
        from = written;
      }
    }
  }
};

}  // namespace coset::detail

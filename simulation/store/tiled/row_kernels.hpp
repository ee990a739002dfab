// The tiled back end's kernels that read, mark or move single rows between windows. They are portable Kokkos.
#pragma once

#include <coset/algorithms/team_reduce.hpp>
#include <coset/core/launch.hpp>
#include <coset/simulation/store/tiled/tile_pass.hpp>
#include <coset/simulation/terms/exact_sum.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <algorithm>
#include <cstdint>

namespace coset::detail {

/// The `Ops` of a Kokkos team. TermTile describes them.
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

/// The rows from `first` on, numbered from 0.
struct RowRange {
  RowTable table;
  std::uint32_t first;
  int row_words;

  COSET_INLINE Word* operator[](std::uint64_t index) const {
    return table.row(first + static_cast<std::uint32_t>(index), row_words);
  }
};

template <class Space>
struct RowKernels {
  Space space;
  RowShape shape;
  RowTable table;
  std::uint32_t rows;

  /// Rows add to one of this many exact sums, so that atomics seldom meet.
  std::uint32_t stripes() const { return rows < 1U << 20 ? 16 : 256; }

  void add_shares(RowShare share_of, std::uint64_t* limbs) const {
    const std::uint32_t last_stripe = stripes() - 1;
    const Rows all{shape, table};
    for_each_index(
        space, "coset::add_shares", rows, KOKKOS_LAMBDA(std::uint64_t index) {
          std::uint64_t* const stripe = limbs + (index & last_stripe) * ExactSum::limb_count;
          ExactSum::split(share_of(all.shape, all[index]),
                          [&](int limb, std::uint64_t amount) { KokkosOps::add(stripe + limb, amount); });
        });
  }

  void seed_adjoints(SlotState state) const {
    const Rows all{shape, table};
    for_each_index(
        space, "coset::seed_adjoints", rows,
        KOKKOS_LAMBDA(std::uint64_t index) { seed_adjoint(all.shape, all[index], state); });
  }

  void look_up(KeyIndex keys, double* values) const {
    const Rows all{shape, table};
    for_each_index(
        space, "coset::look_up", rows, KOKKOS_LAMBDA(std::uint64_t index) {
          const std::uint64_t found = keys.find(all[index]);
          if (found != KeyIndex::none) values[found] = all.shape.value(all[index]);
        });
  }

  void write_priorities(const Word* tie_hash, std::uint64_t stride, Priority* priorities) const {
    const Rows all{shape, table};
    for_each_index(
        space, "coset::write_priorities", divide_up<std::uint64_t>(rows, stride), KOKKOS_LAMBDA(std::uint64_t index) {
          priorities[index] = priority_of(all.shape, all[index * stride], tie_hash);
        });
  }

  /// Marks which of `count` rows from `first` on are dropped. Reports their number as `gone`, and their norms as
  /// `dropped.small`.
  void mark_dropped(PriorityCut cut, std::uint32_t first, std::uint32_t count, RowState* states, Report report) const {
    // Each thread takes many rows, so that few atomics are left.
    const std::uint32_t threads = std::min<std::uint32_t>(divide_up(count, 64U), 1U << 16);
    const Rows all{shape, table};
    for_each_index(
        space, "coset::mark_dropped", threads, KOKKOS_LAMBDA(std::uint64_t thread) {
          NormSums dropped;
          std::uint64_t gone = 0;
          for (std::uint64_t index = thread; index < count; index += threads) {
            const bool drops = cut.drops(all.shape, all[first + index], dropped);
            states[index] = drops ? RowState::gone : RowState::kept;
            gone += drops ? 1 : 0;
          }
          if (gone > 0) KokkosOps::add(&report.counters->gone, gone);
          add_atomically<KokkosOps>(report.counters->dropped.small, dropped);
        });
  }

  struct Rows {
    RowShape shape;
    RowTable table;

    KOKKOS_FUNCTION Word* operator[](std::uint64_t index) const {
      return table.row(static_cast<std::uint32_t>(index), shape.row_words());
    }
  };
};

/// Moves the rows that have one state to the end of a range, by swapping each with a row there that does not have it.
struct SetAside {
  RowRange range;  ///< All row numbers count from its start.
  std::uint32_t rows;
  RowState state;
  std::uint32_t marked;  ///< how many rows have the state

  /// Only this many rows have a state. The rest are kept.
  std::uint32_t stated_rows;
  RowState* states;
  /// These list the rows that lie too early and too late. Each has room for `marked` rows, and their lengths start at
  /// zero.
  std::uint32_t* early;
  std::uint32_t* late;
  std::uint32_t* lengths;

  template <class Space>
  void run(const Space& space) const {
    const std::uint32_t most_swaps = std::min(marked, rows - marked);
    if (most_swaps == 0) return;
    const SetAside self = *this;
    for_each_index(
        space, "coset::list_misplaced_rows", divide_up(rows, run_rows),
        KOKKOS_LAMBDA(std::uint64_t run) { self.list_misplaced(static_cast<std::uint32_t>(run) * run_rows); });
    for_each_index(
        space, "coset::swap_rows", std::uint64_t{most_swaps} * range.row_words, KOKKOS_LAMBDA(std::uint64_t index) {
          const auto pair = static_cast<std::uint32_t>(index / self.range.row_words);
          if (pair < self.lengths[0])
            self.swap(self.early[pair], self.late[pair], static_cast<int>(index % self.range.row_words));
        });
  }

  static constexpr std::uint32_t run_rows = 64;

  KOKKOS_FUNCTION RowState state_of(std::uint32_t row) const {
    return row < stated_rows ? states[row] : RowState::kept;
  }

  /// Lists the rows among 64 that lie on the wrong side. `states` is aligned, and padded, for reading by the word.
  KOKKOS_FUNCTION void list_misplaced(std::uint32_t first) const {
    const auto below = [&](std::uint32_t end) {
      return end <= first ? 0 : end - first >= 64 ? ~Word{0} : (Word{1} << (end - first)) - 1;
    };
    Word has_state = 0;
    for (std::uint32_t at = 0; at < run_rows && first + at < stated_rows; at += 8) {
      // Each state is one bit of its byte, and the product gathers those bits.
      const Word bytes = *reinterpret_cast<const Word*>(states + first + at) >> (static_cast<int>(state) - 1);
      has_state |= ((bytes & 0x0101010101010101) * 0x0102040810204080 >> 56) << at;
    }
    has_state &= below(stated_rows);
    append(early, lengths[0], first, has_state & below(rows - marked));
    append(late, lengths[1], first, ~has_state & ~below(rows - marked) & below(rows));
  }

  static KOKKOS_FUNCTION void append(std::uint32_t* list, std::uint32_t& length, std::uint32_t first, Word chosen) {
    if (chosen == 0) return;
    list += Kokkos::atomic_fetch_add(&length, static_cast<std::uint32_t>(popcount(chosen)));
    for_each_bit(chosen, [&](int bit) { *list++ = first + bit; });
  }

  /// Neighbouring threads take the words of one row.
  KOKKOS_FUNCTION void swap(std::uint32_t early_row, std::uint32_t late_row, int w) const {
    Word& early_word = range[early_row][w];
    Word& late_word = range[late_row][w];
    const Word word = late_word;
    if (state != RowState::gone) late_word = early_word;
    early_word = word;
    if (w == 0) states[early_row] = state_of(late_row);
  }
};

}  // namespace coset::detail

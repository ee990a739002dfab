#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/store/tiled/tile_pass.hpp>

#include <algorithm>
#include <cstdint>

namespace coset::detail {

/// Moves the rows that have one state to the end of a range, by swapping each with a row there that does not have it.
struct SetAside {
  RowTable table;
  int row_words;
  std::uint32_t first_row;  ///< of the range; all other numbers count from here
  std::uint32_t rows;
  RowState state;
  std::uint32_t marked;  ///< how many rows have the state

  /// Only this many rows have a state. The rest are kept.
  std::uint32_t stated_rows;
  RowState* states;
  /// Two lists with room for `marked` rows, and their lengths, which start at zero.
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
        space, "coset::swap_rows", std::uint64_t{most_swaps} * row_words, KOKKOS_LAMBDA(std::uint64_t index) {
          const auto pair = static_cast<std::uint32_t>(index / self.row_words);
          if (pair < self.lengths[0])
            self.swap(self.early[pair], self.late[pair], static_cast<int>(index % self.row_words));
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
    Word& early_word = table.row(first_row + early_row, row_words)[w];
    Word& late_word = table.row(first_row + late_row, row_words)[w];
    const Word word = late_word;
    if (state != RowState::gone) late_word = early_word;
    early_word = word;
    if (w == 0) states[early_row] = state_of(late_row);
  }
};

}  // namespace coset::detail

// Replaces the codes of a wide key that has few distinct values by their ranks, which take fewer passes to sort.
#pragma once

#include <coset/algorithms/dispatch/sorter.hpp>
#include <coset/algorithms/tables/code_set.hpp>
#include <coset/algorithms/tables/tuning.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace coset::detail::tables {

struct RankedKey {
  std::uint32_t* ranks = nullptr;  ///< of each row
  Word* codes = nullptr;           ///< of each rank
};

struct FindSlots {
  static constexpr std::size_t scratch_bytes = 0;
  CodeSet set;
  Cells column;
  Word least;
  Chunks chunks;
  std::uint32_t* row_slots;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* /*scratch*/) const {
    set.enter_chunk(team, column, least, chunks, chunk, row_slots);
  }
};

/// The sorted slots start with the empty ones. The last of those, at `first`, stands for the least code.
struct RankSlots {
  Rows<Word, Word> sorted;
  std::size_t first;
  Word least;
  std::uint32_t* slot_ranks;
  Word* codes;

  COSET_INLINE void operator()(std::size_t rank) const {
    slot_ranks[sorted.values[first + rank]] = static_cast<std::uint32_t>(rank);
    codes[rank] = least + sorted.keys[first + rank];
  }
};

struct RankRows {
  const std::uint32_t* slot_ranks;
  std::uint32_t* rows;  ///< slots, which become ranks

  COSET_INLINE void operator()(std::size_t row) const { rows[row] = slot_ranks[rows[row]]; }
};

template <class Space>
class Ranking {
 public:
  /// For a column with exactly `distinct` codes.
  Ranking(Arena& arena, const Space& space, std::size_t distinct)
      : space_(space),
        distinct_(distinct),
        slot_bits_(lesser(static_cast<int>(std::bit_width(4 * distinct)), code_set_bits)),
        size_((std::size_t{1} << slot_bits_) + 1),
        slots_(Rows<Word, Word>::take(arena, size_ + 1)),
        slot_ranks_(arena.take<std::uint32_t>(size_)),
        sorter_(arena, space, size_, false) {}

  /// `least` is the column's least code.
  void run(Cells column, std::size_t rows, Word least, const RankedKey& key) const {
    using Teams = TeamsOn<Space>;
    const CodeSet set{slots_.keys, slot_bits_, slots_.keys + size_, ~Word{0}};
    const Chunks chunks(rows, Teams::size, 1, survey_chunks);
    for_each_index(space_, "coset::group_by::clear", size_ + 1, Fill<Word>{slots_.keys, 0});
    Teams{space_}.run("coset::group_by::find_slots", chunks.count, FindSlots{set, column, least, chunks, key.ranks});
    for_each_index(space_, "coset::group_by::number_slots", size_, NumberRows{slots_.values});
    sorter_.run({slots_.as_const(), slots_, size_, {{}, {}, false}});
    for_each_index(space_, "coset::group_by::rank_slots", distinct_,
                   RankSlots{slots_, size_ - distinct_, least, slot_ranks_, key.codes});
    for_each_index(space_, "coset::group_by::rank_rows", rows, RankRows{slot_ranks_, key.ranks});
  }

 private:
  Space space_;
  std::size_t distinct_;
  int slot_bits_;
  std::size_t size_;        ///< the slots of the set, and that of the least code
  Rows<Word, Word> slots_;  ///< the entries and their slot numbers, and then the set's fullness
  std::uint32_t* slot_ranks_;
  Sorter<Space, Word, Word, KeyTraits<Word>> sorter_;
};

}  // namespace coset::detail::tables

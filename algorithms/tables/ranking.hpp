// Replaces the codes of a wide key that has few distinct values by their ranks, which take fewer passes to sort.
#pragma once

#include <coset/algorithms/detail/teams.hpp>
#include <coset/algorithms/dispatch/sorter.hpp>
#include <coset/algorithms/tables/cells.hpp>
#include <coset/algorithms/tables/tuning.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace coset::detail::tables {

/// A hash set of the codes in one key column, which all threads fill at once.
///
/// A slot holds a code less the column's least. Zero marks an empty slot, so the least code is never entered. It is
/// said to be in the slot after the last.
///
/// Whether a column overflows the set depends on its codes alone, and not on the order in which threads come.
struct CodeSet {
  /// A count of all entries would have every thread queue at one address, so one in this many is counted.
  static constexpr Word sampling = 64;
  static constexpr std::uint32_t no_slot = ~std::uint32_t{0};

  Word* slots;  ///< zeros at first
  int slot_bits;
  Word* fullness;     ///< zero at first; estimates the number of entries
  Word most_entries;  ///< a fullness above this is an overflow

  /// The slot of `entry`, or `no_slot` after an overflow. Adds one to `entered` if it is new.
  COSET_INLINE std::uint32_t enter(Word entry, Word& entered) const {
    const std::uint32_t count = std::uint32_t{1} << slot_bits;
    if (entry == 0) return count;
    const Word hash = mix_bits(entry);
    for (std::uint32_t probed = 0; probed < count; probed += Bucket::size) {
      const std::uint32_t first = (static_cast<std::uint32_t>(hash >> 32) + probed) & (count - Bucket::size);
      const Bucket bucket = *reinterpret_cast<const Bucket*>(slots + first);
      int taken = 0;
      int match = -1;
      COSET_UNROLL
      for (int i = 0; i < Bucket::size; ++i) {
        if (bucket.slots[i] == entry) match = i;
        if (bucket.slots[i] != 0 && taken == i) ++taken;
      }
      if (match >= 0) return first + match;
      if ((taken < Bucket::size || probed >= 8 * Bucket::size) && has_overflowed()) return no_slot;
      for (std::uint32_t slot = first + taken; slot < first + Bucket::size; ++slot) {
        const Word found = Kokkos::atomic_compare_exchange(slots + slot, Word{0}, entry);
        if (found == 0 && hash % sampling == 0) Kokkos::atomic_add(fullness, Word{sampling});
        if (found == 0) ++entered;
        if (found == 0 || found == entry) return slot;
      }
    }
    Kokkos::atomic_add(fullness, most_entries + 1);
    return no_slot;
  }

  /// Enters this thread's share of a chunk, and returns how many codes were new. Writes each row's slot to `row_slots`
  /// unless that is null.
  template <class Team>
  COSET_INLINE Word enter_chunk(const Team& team, Cells column, Word least, const Chunks& chunks, int chunk,
                                std::uint32_t* row_slots) const {
    const std::size_t end = chunks.end(chunk);
    Word entered = 0;
    std::uint32_t slot = 0;
    for (std::size_t first = chunks.begin(chunk); first < end; first += team.team_size()) {
      const std::size_t row = first + team.team_rank();
      if (row < end && slot != no_slot) slot = enter(column.code(row) - least, entered);
#ifdef __CUDA_ARCH__
      __syncwarp();  // Lanes that drift apart would read and write their rows one by one.
#endif
      if (row < end && row_slots != nullptr) row_slots[row] = slot;
    }
    return entered;
  }

 private:
  /// Slots that come in one read. A slot changes only once, so a stale copy errs only by a zero, which the atomic
  /// exchange puts right.
  struct alignas(16) Bucket {
    static constexpr int size = 4;
    Word slots[size];
  };

  [[nodiscard]] COSET_INLINE bool has_overflowed() const {
    return *static_cast<const volatile Word*>(fullness) > most_entries;
  }
};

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

#pragma once

#include <coset/simulation/engine/tiled/tile_pass.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// A team's fast memory while it runs a tile.
template <class Format>
struct TileMemory {
  using Coefficient = typename Format::Coefficient;

  struct Counts {
    std::uint32_t entries;
    std::uint32_t vacated;    ///< rows whose term has died
    std::uint32_t newcomers;  ///< terms that were born and have lived
    std::uint32_t first_appended;
  };

  static constexpr std::size_t slots_per_entry = 2;

  static COSET_INLINE std::size_t bytes_per_entry(Format format) {
    return sizeof(Word) * format.row_words() + sizeof(std::uint32_t) * (1 + slots_per_entry) + sizeof(std::uint16_t);
  }
  static COSET_INLINE std::size_t bytes_per_group(int set_words) {
    return sizeof(std::uint32_t) * set_words + sizeof(std::int16_t);
  }
  static COSET_INLINE std::size_t bytes(Format format, TileShape shape, int set_words) {
    return sizeof(Counts) + shape.room * bytes_per_entry(format) + shape.rows * bytes_per_group(set_words);
  }

  /// `memory` must be aligned for words.
  COSET_INLINE TileMemory(void* memory, Format format, TileShape shape, int set_words)
      : counts(static_cast<Counts*>(memory)),
        keys(reinterpret_cast<Word*>(counts + 1)),
        coefficients(reinterpret_cast<Coefficient*>(keys + shape.room * format.key_words())),
        hashes(reinterpret_cast<std::uint32_t*>(coefficients + shape.room)),
        slots(hashes + shape.room),
        gates_left(slots + shape.room * slots_per_entry),
        groups(reinterpret_cast<std::uint16_t*>(gates_left + shape.rows * set_words)),
        gates(reinterpret_cast<std::int16_t*>(groups + shape.room)) {}

  Counts* counts;
  Word* keys;                 ///< word w of entry e is at w * room + e
  Coefficient* coefficients;  ///< by entry
  std::uint32_t* hashes;      ///< by entry: its entry_hash
  std::uint32_t* slots;       ///< a hash table of the entries
  std::uint32_t* gates_left;  ///< word w of the set of gates that group g has yet to apply is at w * rows + g
  std::uint16_t* groups;      ///< by entry
  std::int16_t* gates;        ///< by group: the gate of this round, or -1
};

}  // namespace coset::detail

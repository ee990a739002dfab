#pragma once

#include <coset/simulation/engine/tiled/tile_pass.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

struct TileCounts {
  std::uint32_t entries;
  std::uint32_t vacated;    ///< rows whose term has died
  std::uint32_t newcomers;  ///< terms that were born and have lived
  std::uint32_t first_appended;
};

/// How much of a team's fast memory a window takes.
struct TileNeeds {
  static constexpr std::size_t slots_per_entry = 2;

  COSET_INLINE TileNeeds(RowShape shape, int set_words, bool has_noise)
      : fixed_bytes(sizeof(TileCounts) + (shape.differentiates() ? sizeof(std::uint64_t) * 32 * set_words : 0)),
        bytes_per_entry(sizeof(Word) * shape.row_words() + sizeof(std::uint32_t) * (1 + slots_per_entry) +
                        sizeof(std::uint16_t)),
        bytes_per_group(sizeof(std::uint32_t) * (set_words + (has_noise ? 1 : 0)) + sizeof(std::int16_t)) {}

  COSET_INLINE explicit TileNeeds(const TileTables& tables)
      : TileNeeds(tables.shape, tables.set_words, tables.noise_count > 0) {}

  COSET_INLINE std::size_t bytes(TileShape shape) const {
    return fixed_bytes + shape.room * bytes_per_entry + shape.rows * bytes_per_group;
  }

  std::size_t fixed_bytes;
  std::size_t bytes_per_entry;
  std::size_t bytes_per_group;
};

/// A team's fast memory while it runs a tile.
template <class Format>
struct TileMemory {
  using Coefficient = typename Format::Coefficient;

  /// `memory` must be aligned for words.
  COSET_INLINE TileMemory(void* memory, Format format, TileShape shape, int set_words, bool has_noise)
      : counts(static_cast<TileCounts*>(memory)),
        slopes(reinterpret_cast<std::uint32_t*>(counts + 1)),
        keys(reinterpret_cast<Word*>(slopes + (is_differential<Coefficient> ? 2 * 32 * set_words : 0))),
        coefficients(reinterpret_cast<Coefficient*>(keys + shape.room * format.key_words())),
        hashes(reinterpret_cast<std::uint32_t*>(coefficients + shape.room)),
        slots(hashes + shape.room),
        gates_left(slots + shape.room * TileNeeds::slots_per_entry),
        noise_due(gates_left + shape.rows * set_words),
        groups(reinterpret_cast<std::uint16_t*>(noise_due + (has_noise ? shape.rows : 0))),
        gates(reinterpret_cast<std::int16_t*>(groups + shape.room)) {}

  TileCounts* counts;
  std::uint32_t* slopes;      ///< by gate: the low and the high half of the sum of its slope_shares
  Word* keys;                 ///< word w of entry e is at w * room + e
  Coefficient* coefficients;  ///< by entry
  std::uint32_t* hashes;      ///< by entry: its entry_hash
  std::uint32_t* slots;       ///< a hash table of the entries
  std::uint32_t* gates_left;  ///< word w of the set of gates that group g has yet to apply is at w * rows + g
  std::uint32_t* noise_due;   ///< by group: the Pauli channels of this round, as 2^16 begin + end
  std::uint16_t* groups;      ///< by entry
  std::int16_t* gates;        ///< by group: the gate of this round, or -1
};

}  // namespace coset::detail

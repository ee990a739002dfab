#pragma once

#include <coset/core/arena.hpp>
#include <coset/simulation/engine/arithmetic.hpp>
#include <coset/simulation/engine/row.hpp>
#include <coset/simulation/plan/window.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// 128 gates of a window, in one load.
struct alignas(16) GateQuad {
  Word low;
  Word high;
};
inline constexpr int most_gate_quads = most_window_gates / 128;

/// For grouping, a key is folded onto this many words: word w lands on word w mod 4.
inline constexpr int folded_words = 4;

/// The component that a gate is in.
struct alignas(16) TileComponent {
  Word bits[folded_words];  ///< of all its generators, folded with OR
  Word neighbours;          ///< its gates among the same 64 as this one
};

/// What kernels report to the host. All of it starts at zero.
struct PassCounters {
  std::uint64_t appended;            ///< rows asked for after the last one
  std::uint64_t refused_at;          ///< if some did not get theirs, 2^64 - 1 less the number that were granted
  std::uint64_t gone;                ///< rows marked RowState::gone
  std::uint64_t handed_back;         ///< rows marked RowState::handed_back
  std::uint64_t overflowed;          ///< those of them whose tile grew past its room
  std::uint32_t crowded[2];          ///< sampled rows whose groups seem too large for a small and for a large tile
  std::uint32_t list_lengths[2][2];  ///< for SetAside, of gone rows and of rows handed back
  Dropped dropped;
  std::uint32_t meetings[most_window_gates];  ///< of a sample of the rows handed back
};

/// The start of each block that goes to the device: the part that comes back.
struct Report {
  Report(Arena& arena, int key_words) : counters(arena.take<PassCounters>(1)), support(arena.take<Word>(key_words)) {}

  PassCounters* counters;
  Word* support;
};

/// A window as the tiled kernels read it: arrays in one block of memory.
struct TileTables {
  /// The words of a gate's record: the cosine, the sine, the entry_hash of a product with it, and its generator.
  enum Field : std::uint8_t { cos, sin, hash_step, generator };

  TileTables(Arena& arena, std::size_t gate_count, int key_words);

  /// Writes the tables, which must lie in host memory that is zero.
  void fill(const Window& window, std::uint64_t seed);

  COSET_INLINE bool all_commute() const { return largest_component == 1; }

  int key_words;
  int quads;      ///< in a column
  int set_words;  ///< of 32 bits, in a set of gates
  int largest_component = 1;
  Word* gates;
  Word* read;         ///< a key with the bits that anticommute with some gate
  GateQuad* columns;  ///< for each bit of a key, the gates that it anticommutes with
  Word* quotient;     ///< Window::quotient_hash
  TileComponent* components;
  std::uint32_t* followers;  ///< for each gate, the later ones that anticommute with it
};

/// The hash that finds an entry in a tile: 31 bits that are linear in the key, above y mod 2. Multiplying by a
/// generator that anticommutes changes it by a constant.
COSET_INLINE std::uint32_t entry_hash(Word linear, bool odd_y) {
  const Word spread = extend_linear_hash(extend_linear_hash(linear, 0), 0);
  return (static_cast<std::uint32_t>(spread ^ spread >> 32) & ~1U) | (odd_y ? 1 : 0);
}

/// The gates of a window that a key anticommutes with, gathered a word of the key at a time. It lives in registers.
struct MetGates {
  Word words[2 * most_gate_quads] = {};

  COSET_INLINE void add_word(const TileTables& tables, int w, Word key_word) {
    for_each_bit(key_word & tables.read[w], [&](int bit) {
      const GateQuad* const column = tables.columns + (64 * w + bit) * tables.quads;
      COSET_UNROLL
      for (int q = 0; q < most_gate_quads; ++q) {
        if (q >= tables.quads) break;
        const GateQuad quad = column[q];
        words[2 * q] ^= quad.low;
        words[2 * q + 1] ^= quad.high;
      }
    });
  }
};

}  // namespace coset::detail

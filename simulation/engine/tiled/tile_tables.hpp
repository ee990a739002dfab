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

/// 32 Pauli channels of a window. Sets of them have a bit for each.
struct alignas(16) NoiseBlock {
  static constexpr std::uint32_t size = 32;

  Factor common_factor;
  std::uint32_t uniform;  ///< those that are WindowNoise::is_uniform
  std::uint32_t common;   ///< those of them that have the common factor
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
  Report(Arena& arena, RowShape shape)
      : counters(arena.take<PassCounters>(1)),
        support(arena.take<Word>(shape.key_words())),
        slopes(arena.take<std::uint64_t>(shape.differentiates() ? most_window_gates : 0)) {}

  PassCounters* counters;
  Word* support;
  std::uint64_t* slopes;  ///< see PassOutcome
};

/// A window as the tiled kernels read it: arrays in one block of memory.
struct TileTables {
  /// The words of a record: the cosine, the sine, the entry_hash of a product with it, and its generator. The gates
  /// have one each, and then the steps of the matrices. The upper half of a matrix's `hash_step` is 1 + its number.
  enum Field : std::uint8_t { cos, sin, hash_step, generator };

  TileTables(Arena& arena, const Window& window, const ChannelArrays& arrays, RowShape shape);

  /// Writes the tables, which must lie in host memory that is zero.
  void fill(const Window& window, const ChannelArrays& arrays, std::uint64_t seed);

  COSET_INLINE bool all_commute() const { return largest_component == 1; }
  COSET_INLINE bool has_channels() const { return has_matrices || noise_count > 0; }

  RowShape shape;
  int key_words;
  int gate_count;
  int quads;      ///< in a column
  int set_words;  ///< of 32 bits, in a set of gates
  int largest_component = 1;
  Word* gates;
  Word* read;         ///< a key with the bits that some gate reads
  GateQuad* columns;  ///< for each bit of a key, the gates that read it
  Word* quotient;     ///< Window::quotient_hash
  TileComponent* components;
  std::uint32_t* followers;  ///< for each gate, the later ones that are its neighbours
  double* pushes;            ///< for each gate, Turn::push

  bool has_matrices;
  int noise_count;
  ChannelTables channels;
  Word* matrix_set;             ///< the gates that are matrices
  Word* always_active;          ///< those of them that are not unital
  Word* identity_movers;        ///< those of them that every key meets
  std::uint16_t* noise_before;  ///< for each gate, the number of Pauli channels before it
  Word* any_noise_read;         ///< a key with the bits that Pauli channels read
  NoiseBlock* noise_blocks;
  Word* noise_read;              ///< for each block, a key with the bits that it reads
  std::uint32_t* noise_columns;  ///< for each block and each bit of a key, the channels that read it
  Factor* uniform_factors;       ///< for each channel, its factor if it is uniform
};

/// The hash that finds an entry in a tile: 31 bits that are linear in the key, above y mod 2. Multiplying by a
/// generator that anticommutes changes it by a constant.
COSET_INLINE std::uint32_t entry_hash(Word linear, bool odd_y) {
  const Word spread = extend_linear_hash(extend_linear_hash(linear, 0), 0);
  return (static_cast<std::uint32_t>(spread ^ spread >> 32) & ~1U) | (odd_y ? 1 : 0);
}

/// The gates of a window that a key meets, gathered a word of the key at a time. It lives in registers.
template <bool HasChannels>
struct MetGates {
  Word words[2 * most_gate_quads] = {};

  COSET_INLINE void add_word(const TileTables& tables, int w, Word key_word) {
    for_each_bit(key_word & tables.read[w], [&](int bit) {
      const GateQuad* const column = tables.columns + (64 * w + bit) * tables.quads;
      COSET_UNROLL
      for (int q = 0; q < most_gate_quads; ++q) {
        if (q >= tables.quads) break;
        const GateQuad quad = column[q];
        const GateQuad matrices = HasChannels ? reinterpret_cast<const GateQuad*>(tables.matrix_set)[q] : GateQuad{};
        words[2 * q] = add_column(words[2 * q], quad.low, matrices.low);
        words[2 * q + 1] = add_column(words[2 * q + 1], quad.high, matrices.high);
      }
    });
  }

  COSET_INLINE void add_matrices(const Word* set) {
    COSET_UNROLL
    for (int w = 0; w < (HasChannels ? 2 * most_gate_quads : 0); ++w) words[w] |= set[w];
  }
};

}  // namespace coset::detail

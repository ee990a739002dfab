#pragma once

#include <coset/core/arena.hpp>
#include <coset/simulation/terms/row.hpp>
#include <coset/simulation/terms/rule.hpp>
#include <coset/simulation/window/window.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// Calls `visit(position)` for each set bit, in any order. A GPU does this in half the instructions of `for_each_bit`.
template <class Visit>
COSET_INLINE void for_all_bits(std::uint64_t word, Visit&& visit) {
#ifdef __CUDA_ARCH__
  COSET_UNROLL
  for (int half = 0; half < 2; ++half) {
    for (auto left = static_cast<std::uint32_t>(word >> 32 * half); left != 0;) {
      int bit = 0;
      asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(left));
      left ^= 1U << bit;
      visit(32 * half + bit);
    }
  }
#else
  for_each_bit(word, visit);
#endif
}

/// Maps 32 random bits evenly onto the numbers below `count`.
COSET_INLINE std::uint32_t scale_down(std::uint32_t bits, std::uint32_t count) {
#ifdef __CUDA_ARCH__
  return __umulhi(bits, count);
#else
  return static_cast<std::uint32_t>(std::uint64_t{bits} * count >> 32);
#endif
}

/// 128 gates of a window, in one load.
struct alignas(16) GateQuad {
  Word low;
  Word high;

  COSET_INLINE GateQuad& operator|=(GateQuad other) { return *this = {low | other.low, high | other.high}; }
  /// `bits` with some more set if the two have a gate in common. In halves, it takes a GPU four instructions.
  COSET_INLINE std::uint32_t add_common(std::uint32_t bits, GateQuad other) const {
    const auto half = [](Word word, int shift) { return static_cast<std::uint32_t>(word >> shift); };
    for (const int shift : {0, 32})
      bits |= (half(low, shift) & half(other.low, shift)) | (half(high, shift) & half(other.high, shift));
    return bits;
  }
  COSET_INLINE void add_column(GateQuad column, GateQuad matrices) {
    *this = {detail::add_column(low, column.low, matrices.low), detail::add_column(high, column.high, matrices.high)};
  }
};
inline constexpr int most_gate_quads = most_window_gates / 128;

/// What a set bit that generators have adds to the hash of a key's class.
struct alignas(8) BitHash {
  std::uint32_t if_moving;  ///< linear, and zero for each generator
  std::uint32_t if_fixed;   ///< if no active component has the bit
};

/// The tables that give a key the hash of its class. They lie together, so that a kernel can copy them at once.
struct ClassTables {
  ClassTables(Arena& arena, int key_words, int quads, int gates)
      : columns(arena.take<GateQuad>(std::size_t{64} * key_words * quads)),
        movers(arena.take<GateQuad>(std::size_t{64} * key_words * quads)),
        members(arena.take<GateQuad>(static_cast<std::size_t>(gates) * quads)),
        bit_hashes(arena.take<BitHash>(std::size_t{64} * key_words)),
        read(arena.take<Word>(key_words)),
        moved(arena.take<Word>(key_words)),
        tangled(arena.take<Word>(most_window_gates / 64)),
        end(arena.take<GateQuad>(0)) {}

  GateQuad* columns;  ///< for each quad and each bit of a key, the gates that read the bit
  GateQuad* movers;   ///< in the same order, the gates whose generators have it
  GateQuad* members;  ///< for each gate, those of its component
  BitHash* bit_hashes;
  Word* read;     ///< a key with the bits that some gate reads
  Word* moved;    ///< a key with the bits that some generator has
  Word* tangled;  ///< the gates that share their component
  GateQuad* end;
};

/// The most sizes of team that take turns at the tiles of one pass.
inline constexpr int most_tiers = 3;

/// 32 Pauli channels of a window. Sets of them have a bit for each.
struct alignas(16) NoiseBlock {
  static constexpr std::uint32_t size = 32;

  Factor common_factor;
  std::uint32_t uniform;  ///< those that are WindowNoise::is_uniform
  std::uint32_t common;   ///< those of them that have the common factor
};

/// What kernels report to the host. All of it starts at zero.
struct PassCounters {
  std::uint64_t appended;               ///< rows asked for after the last one
  std::uint64_t refused_at;             ///< if some did not get theirs, 2^64 - 1 less the number that were granted
  std::uint64_t gone;                   ///< rows marked RowState::gone
  std::uint64_t handed_back;            ///< rows marked RowState::handed_back
  std::uint64_t groups;                 ///< that were taken through the window
  std::uint32_t crowded;                ///< sampled rows whose groups seem too large for any tile
  std::uint32_t taken[most_tiers];      ///< pieces of work that each tier's teams took after their first
  std::uint32_t passed_on[most_tiers];  ///< groups that each tier left to the next
  std::uint32_t list_lengths[2][2];     ///< for SetAside, of gone rows and of rows handed back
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
  /// The gates have a generator each, and then the steps of the matrices. Each is followed by itself with X and Z
  /// swapped.
  Word* generators;
  std::uint32_t* steps;  ///< for each generator, what a product with it does to an entry_hash
  Turn* turns;
  ClassTables classes;
  std::uint32_t* followers;  ///< for each gate, the later ones that are its neighbours

  bool has_matrices;
  int noise_count;
  ChannelTables channels;
  std::uint16_t* matrix_numbers;  ///< for each gate, 1 + its number among the matrices, or 0
  Word* matrix_set;               ///< the gates that are matrices
  Word* always_active;            ///< those of them that are not unital
  Word* identity_movers;          ///< those of them that every key meets
  std::uint16_t* noise_before;    ///< for each gate, the number of Pauli channels before it
  Word* any_noise_read;           ///< a key with the bits that Pauli channels read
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

/// Quad `q` of the set of gates that a key meets. `word_of(w)` gives the words of the key.
template <bool HasMatrices, class Format, class WordOf>
COSET_INLINE GateQuad met_gates(const TileTables& tables, Format format, int q, WordOf&& word_of) {
  const GateQuad matrices = HasMatrices ? reinterpret_cast<const GateQuad*>(tables.matrix_set)[q] : GateQuad{};
  GateQuad met{};
  for (int w = 0; w < format.key_words(); ++w) {
    const GateQuad* const columns = tables.classes.columns + 64 * (q * format.key_words() + w);
    for_all_bits(word_of(w) & tables.classes.read[w], [&](int bit) { met.add_column(columns[bit], matrices); });
  }
  return met;
}

}  // namespace coset::detail

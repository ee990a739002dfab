// The guided rule as kernels see it. docs/concepts.md defines the rule, and run/guidance.hpp makes its tables.
//
// The rule needs two products over the factors of a string: its promise, which scales a coefficient before the cutoff
// is applied, and its value in a product state, which stands in for a term that is dropped. Both are kept as sums of
// integer logarithms. So they do not depend on the order of the slots, and a gate updates them from its own slots.
#pragma once

#include <coset/simulation/terms/row.hpp>

#include <cstdint>

namespace coset::detail {

/// The sum of one entry of a table for each factor of a string. Bits 0 to 31 hold -log2 of the promise, and bits 32 to
/// 61 -log2 of the magnitude of the value, both in steps of 2^-guide_fraction_bits. Each Y adds 1 to the top two bits,
/// and each negative factor 2, so the top bit is the sign of the value of what a stored coefficient multiplies.
using Guide = std::uint64_t;

inline constexpr int guide_fraction_bits = 8;
inline constexpr int guide_value_shift = 32;
inline constexpr Guide guide_sign = Guide{1} << 63;
inline constexpr Guide guide_y = Guide{1} << 62;
/// A logarithm this large takes any double to zero.
inline constexpr std::uint32_t largest_guide_log = (2048U << guide_fraction_bits) - 1;
inline constexpr std::uint32_t guide_value_mask = (1U << 30) - 1;

/// The bits of |coefficient| times 2 to the minus `log`, or a negative number if that is too small for a double. The
/// logarithm is subtracted from the bits, which is exact for whole powers of two and otherwise within 6%, either way.
COSET_INLINE std::int64_t scaled_bits(double coefficient, std::uint32_t log) {
  const Word bits = bit_cast<Word>(coefficient) & ~guide_sign;
  return static_cast<std::int64_t>(
      bits - (Word{log < largest_guide_log ? log : largest_guide_log} << (52 - guide_fraction_bits)));
}

/// A term's value in the product state.
COSET_INLINE double guided_value(double coefficient, Guide guide) {
  const std::int64_t bits =
      scaled_bits(coefficient, static_cast<std::uint32_t>(guide >> guide_value_shift) & guide_value_mask);
  return bit_cast<double>(static_cast<Word>(bits < 0 ? 0 : bits) |
                          ((bit_cast<Word>(coefficient) ^ guide) & guide_sign));
}

/// Finds the guide of a key. `table` has four entries for each slot, and `key_word(w)` must give word w of the key.
template <class KeyWord>
COSET_INLINE Guide guide_of(const Guide* table, int key_words, KeyWord&& key_word) {
  Guide guide = 0;
  for (int w = 0; w < key_words; ++w) {
    const Word word = key_word(w);
    for_each_bit((word | word >> 1) & x_bits, [&](int bit) { guide += table[128 * w + 2 * bit + (word >> bit & 3)]; });
  }
  return guide;
}

/// The guides with which a rotation tests the two products of a term. On the rotation's own qubits they are up to date,
/// while the window's table serves for a longer stretch of the circuit.
struct alignas(16) TestedGuides {
  Guide kept;
  /// This is the partner's, with its sign flipped if the term sees the turn mirrored.
  Guide passed;
};

/// Reads one or two slots of a rotation's generator from a key. The Paulis there pick what to add to the term's guide.
struct alignas(16) GuideLookup {
  std::uint32_t first_entry;
  std::uint32_t bit;        ///< the X bit of one slot
  std::uint32_t other_bit;  ///< that of the other, or `bit` again
  std::uint32_t next;       ///< the number of the rotation's next lookup, or 0

  template <class KeyWord>
  COSET_INLINE std::uint32_t entry_of(KeyWord&& key_word) const {
    const auto pauli_at = [&](std::uint32_t at) {
      return static_cast<std::uint32_t>(key_word(at / 64) >> at % 64) & 3;
    };
    return first_entry + pauli_at(bit) + (other_bit == bit ? 0 : 4 * pauli_at(other_bit));
  }
};

/// The lookups of a window's rotations and their entries, in the memory of the kernels.
struct GuideTables {
  const GuideLookup* lookups = nullptr;
  const TestedGuides* tested_changes = nullptr;
  const Guide* born_changes = nullptr;

  /// These take a term's guide by the window's table, and the first lookup of the rotation that it meets.
  template <class KeyWord>
  COSET_INLINE TestedGuides tested(Guide guide, GuideLookup lookup, KeyWord&& key_word) const {
    TestedGuides guides{guide, guide};
    COSET_NO_UNROLL
    for (;; lookup = lookups[lookup.next]) {
      const TestedGuides change = tested_changes[lookup.entry_of(key_word)];
      guides = {guides.kept + change.kept, guides.passed + change.passed};
      if (lookup.next == 0) return guides;
    }
  }

  /// Returns the guide that the partner has by the window's table.
  template <class KeyWord>
  COSET_INLINE Guide born(Guide guide, GuideLookup lookup, KeyWord&& key_word) const {
    COSET_NO_UNROLL
    for (;; lookup = lookups[lookup.next]) {
      guide += born_changes[lookup.entry_of(key_word)];
      if (lookup.next == 0) return guide;
    }
  }
};

}  // namespace coset::detail

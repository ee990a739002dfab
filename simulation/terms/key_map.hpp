#pragma once

#include <coset/simulation/terms/arithmetic.hpp>
#include <coset/simulation/terms/row.hpp>

#include <cstdint>
#include <vector>

namespace coset::detail {

/// A Clifford as kernels apply it: for each bit of a key, a chain of the non-zero words of its image i^phase X^x Z^z.
struct KeyMap {
  struct alignas(16) Link {
    Word bits;
    std::uint32_t word_and_phase;  ///< 4 word + phase; the phases of a chain add up
    std::uint32_t next;            ///< 0 at the end of a chain
  };

  /// The chain of bit b starts at link b.
  std::vector<Link> links;
  /// A key with the bits that are not their own image.
  std::vector<Word> changed;
  /// Whether the rule tests the strings that come out.
  bool truncates = false;

  static KeyMap identity(std::size_t key_words) {
    KeyMap map{{}, std::vector<Word>(key_words)};
    for (std::uint32_t bit = 0; bit < 64 * key_words; ++bit)
      map.links.push_back({Word{1} << bit % 64, bit / 64 * 4, 0});
    return map;
  }
};

/// Takes a row through a KeyMap in place. `scratch[w * stride]` is room for word w of a key, and ends with the new one.
template <class Format>
COSET_INLINE void map_row(Format format, Word* row, const KeyMap::Link* links, const Word* changed, Word* scratch,
                          int stride) {
  const int words = format.key_words();
  // The X that stay are the first factors of the product, and the Z that stay are the last.
  for (int w = 0; w < words; ++w) scratch[w * stride] = row[w] & ~changed[w] & x_bits;
  std::uint32_t phase = has_odd_y(row, words) ? 1 : 0;
  Word swaps = 0;
  for (int w = 0; w < words; ++w) {
    for_each_bit(row[w] & changed[w], [&](int bit) {
      std::uint32_t at = 64 * w + bit;
      do {
        const KeyMap::Link link = links[at];
        Word& product = scratch[(link.word_and_phase >> 2) * stride];
        swaps ^= product >> 1 & link.bits;
        product ^= link.bits;
        phase += link.word_and_phase;
        at = link.next;
      } while (at != 0);
    });
  }
  for (int w = 0; w < words; ++w) row[w] = scratch[w * stride] ^= row[w] & ~changed[w] & ~x_bits;
  // The low bit of the phase is now y mod 2 of the new key, which a stored coefficient does not carry.
  if (((phase & 2) != 0) != parity(swaps & x_bits)) negate_coefficient(format, row);
}

}  // namespace coset::detail

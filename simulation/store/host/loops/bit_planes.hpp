// Keys turned on their side. A plane holds one bit of each of 256 keys, so that one vector operation on two planes asks
// a question of all of them, with no branch.
#pragma once

#include <coset/simulation/terms/row.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace coset::detail {

inline constexpr std::size_t block_rows = 256;

/// Bit r of lane l belongs to row 64 l + r of a block.
struct alignas(32) Plane {
  using Lanes = Word __attribute__((vector_size(32)));
  Lanes lanes;
};

/// Three of the six rounds of a transposition, on eight planes that are `Step` apart and fit in registers.
template <int Step>
COSET_INLINE void transpose_rounds(Plane* planes) {
  Plane held[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) held[i] = planes[i * Step];
#pragma GCC unroll 3
  for (int apart = 1; apart < 8; apart *= 2) {
    const int shift = apart * Step;
    const Word low_halves = ~Word{0} / ((Word{1} << shift) + 1);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      if ((i & apart) != 0) continue;
      const Plane::Lanes differ = (held[i].lanes >> shift ^ held[i + apart].lanes) & low_halves;
      held[i].lanes ^= differ << shift;
      held[i + apart].lanes ^= differ;
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) planes[i * Step] = held[i];
}

/// Transposes the 64 x 64 bits in each lane of 64 planes.
COSET_INLINE void transpose(Plane* planes) {
  for (int first = 0; first < 64; first += 8) transpose_rounds<1>(planes + first);
  for (int first = 0; first < 8; ++first) transpose_rounds<8>(planes + first);
}

/// Fills 64 planes for each word of a block of keys that lie `stride` words apart. Reads the whole block.
COSET_INLINE void slice_block(const Word* keys, std::size_t stride, int key_words, Plane* planes) {
  for (int w = 0; w < key_words; ++w, planes += 64) {
    for (std::size_t row = 0; row < 64; ++row) {
      const Word* const word = keys + row * stride + w;
      planes[row].lanes = Plane::Lanes{word[0], word[64 * stride], word[128 * stride], word[192 * stride]};
    }
    transpose(planes);
  }
}

/// Undoes slice_block, and spoils the planes.
COSET_INLINE void unslice_block(Plane* planes, std::size_t stride, int key_words, Word* keys) {
  for (int w = 0; w < key_words; ++w, planes += 64) {
    transpose(planes);
    for (std::size_t row = 0; row < 64; ++row) {
      for (std::size_t lane = 0; lane < 4; ++lane) keys[(64 * lane + row) * stride + w] = planes[row].lanes[lane];
    }
  }
}

}  // namespace coset::detail

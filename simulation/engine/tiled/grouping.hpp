// The kernels on either side of the sort that brings each class together.
#pragma once

#include <coset/simulation/engine/tiled/tile_pass.hpp>

namespace coset::detail {

/// Gives row `index` of a pass a hash that is constant on its class. The hash takes in the window's quotient hash, the
/// bits that active generators have, and the key without those bits. Two classes with one hash only share a group.
template <bool HasChannels, class Format>
COSET_INLINE void hash_class(const TilePass& pass, Format format, std::uint32_t index) {
  const TileTables& tables = pass.tables;
  const Word* const key = pass.table.row(pass.first_row + index * pass.stride, format.row_words());
  const int used_words = format.key_words() < folded_words ? format.key_words() : folded_words;
  Word hash = pass.seed;
  Word folded[folded_words] = {};
  MetGates<HasChannels> met;
  Word noisy = 0;
  for (int first = 0; first < format.key_words(); first += folded_words) {
    COSET_UNROLL
    for (int i = 0; i < folded_words; ++i) {
      const int w = first + i;
      if (w >= format.key_words()) break;
      const Word word = key[w];
      folded[i] ^= word;
      for_each_bit(word, [&](int bit) { hash ^= tables.quotient[64 * w + bit]; });
      met.add_word(tables, w, word);
      if constexpr (HasChannels) noisy |= word & tables.any_noise_read[w];
    }
  }
  met.add_matrices(tables.always_active);

  Word free[folded_words] = {};
  COSET_UNROLL
  for (int w = 0; w < 2 * most_gate_quads; ++w) {
    for (Word left = met.words[w]; left != 0;) {
      const TileComponent& component = tables.components[64 * w + lowest_bit(left)];
      COSET_UNROLL
      for (int i = 0; i < folded_words; ++i) {
        if (i < used_words) free[i] |= component.bits[i];
      }
      left &= tables.all_commute() ? left - 1 : ~component.neighbours;
    }
  }

  const auto stir = [](Word word) {
    word *= 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
  };
  Word any_free = 0;
  COSET_UNROLL
  for (int i = 0; i < folded_words; ++i) {
    if (i >= used_words) break;
    hash = stir(stir(hash) ^ free[i]) ^ (folded[i] & ~free[i]);
    any_free |= free[i];
  }
  const auto scaled = static_cast<std::uint32_t>((mix_bits(hash) >> 32) * pass.idle_hash >> 32);
  pass.hashes[index] = (any_free | noisy) != 0 ? scaled : pass.idle_hash;
  pass.order[index] = index * pass.stride;
  pass.states[index] = RowState::kept;
}

/// Whether the group at a position in a sorted sample seems to hold more than `largest` rows of the whole pass.
COSET_INLINE bool seems_crowded(const TilePass& pass, std::uint32_t at, std::uint32_t largest) {
  const std::uint32_t distance = 1 + 2 * largest / (3 * pass.stride);
  const std::uint32_t hash = pass.hashes[at];
  return hash != pass.idle_hash && ((at >= distance && pass.hashes[at - distance] == hash) ||
                                    (at + distance < pass.rows && pass.hashes[at + distance] == hash));
}

/// Finds the group that crosses the start of a tile in the sorted hashes. The extent is empty if none does.
COSET_INLINE void find_crossing_group(const TilePass& pass, std::uint32_t tile) {
  const std::uint32_t start = pass.tile_start(tile);
  Extent group{start, start};
  if (start > 0 && start < pass.rows && pass.hashes[start - 1] == pass.hashes[start]) {
    const std::uint32_t hash = pass.hashes[start];
    const auto reach = [&](std::uint32_t limit, auto&& is_inside) {
      std::uint64_t inside = 0;
      std::uint64_t step = 1;
      for (; inside + step <= limit && is_inside(inside + step); step *= 2) inside += step;
      for (step /= 2; step > 0; step /= 2) inside += inside + step <= limit && is_inside(inside + step) ? step : 0;
      return static_cast<std::uint32_t>(inside);
    };
    group.begin -= reach(start, [&](std::uint64_t back) { return pass.hashes[start - back] == hash; });
    group.end += reach(pass.rows - start, [&](std::uint64_t on) { return pass.hashes[start + on - 1] == hash; });
  }
  pass.crossing[tile] = group;
}

}  // namespace coset::detail

// What an entry of a tile does at a channel.
#pragma once

#include <coset/simulation/store/tiled/term_tile.hpp>

namespace coset::detail {

/// The entry with the lowest local operator that moves mixes its whole block. What it gives birth to joins the hash
/// table in the second half of the round.
template <class Tile>
COSET_INLINE void meet_matrix(Tile& tile, std::uint32_t entry, TileNode node, const MatrixGate& matrix) {
  using Coefficient = typename Tile::Coefficient;
  const TileTables& tables = tile.pass.tables;
  const unsigned reading = tables.channels.read(matrix.place, [&](std::uint32_t w) { return tile.key(entry, w); });
  const unsigned local = reading & 15;
  const unsigned movers = matrix.movers;
  if ((movers >> local & 1) == 0) return;

  const std::uint32_t first_step = tables.gate_count + matrix.first_step;
  const unsigned flips_y = matrix.flips_y[local];
  const auto hash_after = [&](unsigned step) {
    return node.hash() ^ tables.steps[first_step + step] ^ (flips_y >> step & 1);
  };
  std::uint16_t entries[16];
  entries[local] = static_cast<std::uint16_t>(entry);
  unsigned found = 1U << local;
  for (unsigned left = matrix.blocks[local] ^ found; left != 0; left &= left - 1) {
    const auto other = static_cast<unsigned>(lowest_bit(left));
    const Word* const step = tile.generator(first_step + (other ^ local));
    const std::uint32_t partner =
        tile.find(hash_after(other ^ local), [&](std::uint32_t held) { return tile.are_partners(entry, held, step); });
    if (partner == Tile::none) continue;
    if (other < local && (movers >> other & 1) != 0) return;
    entries[other] = static_cast<std::uint16_t>(partner);
    found |= 1U << other;
  }

  ChannelTables::Block<Coefficient> block;
  block.local = local;
  block.negated_steps = matrix.negated_steps(reading, (node.hash() & 1) != 0);
  block.present = 0;
  for_each_bit(found, [&](int member) {
    block.inputs[member] = tile.coefficient(entries[member]);
    block.present |= (is_gone(block.inputs[member]) ? 0U : 1U) << member;
  });
  if ((block.present & movers) == 0) return;
  tables.channels.mix(matrix, block, [&](unsigned member, const Coefficient& mixed) {
    const Coefficient kept = tile.pass.rule.cut(mixed, tile.small);
    if ((found >> member & 1) != 0) {
      tile.coefficient(entries[member]) = kept;
    } else if (!is_gone(kept)) {
      const std::uint32_t child = tile.begin_birth(entry, first_step + (member ^ local), kept);
      if (child == Tile::none) return;
      tile.node(child) = TileNode(hash_after(member ^ local), node.group());
      tile.add_event(child, Tile::newborn);
    }
  });
}

/// Applies the Pauli channels [begin, end) of the window.
template <class Tile>
COSET_INLINE void meet_noise(Tile& tile, std::uint32_t entry, std::uint32_t begin, std::uint32_t end) {
  const TileTables& tables = tile.pass.tables;
  if (begin == end) return;
  auto coefficient = tile.coefficient(entry);
  if (is_gone(coefficient)) return;
  const auto damp = [&](Factor factor) {
    coefficient = tile.pass.rule.cut_seldom(times(coefficient, factor), tile.small);
  };
  COSET_NO_UNROLL
  for (std::uint32_t number = begin / NoiseBlock::size; number * NoiseBlock::size < end; ++number) {
    const std::uint32_t first = number * NoiseBlock::size;
    const Word* const read = tables.noise_read + number * tile.words();
    const std::uint32_t* const columns = tables.noise_columns + 64 * number * tile.words();
    const NoiseBlock block = tables.noise_blocks[number];
    std::uint32_t met = 0;
    for (int w = 0; w < tile.words(); ++w) {
      for_each_bit(tile.key(entry, w) & read[w], [&](int bit) { met |= columns[64 * w + bit]; });
    }
    if (begin > first) met &= ~0U << (begin - first);
    if (end < first + NoiseBlock::size) met &= ~(~0U << (end - first));
    if ((met & ~block.common) == 0) {
      for (; met != 0; met &= met - 1) damp(block.common_factor);
    }
    for_each_bit(met, [&](int bit) {
      if ((block.uniform >> bit & 1) != 0) return damp(tables.uniform_factors[first + bit]);
      const ChannelPlace place = tables.channels.noise[first + bit];
      const unsigned reading = tables.channels.read(place, [&](std::uint32_t w) { return tile.key(entry, w); });
      if (reading != 0) damp(tables.channels.factor(place, reading));
    });
  }
  tile.coefficient(entry) = coefficient;
}

}  // namespace coset::detail

// What one entry of a tile does when its group applies a gate. Of the entries that the gate mixes, one does it for all.
#pragma once

#include <coset/simulation/engine/tiled/tile_entries.hpp>

namespace coset::detail {

template <class Ops, class Format>
COSET_INLINE void meet_rotation(TileEntries<Ops, Format>& tile, std::uint32_t entry, int gate) {
  using Coefficient = typename Format::Coefficient;
  const Word* const details = tile.record(gate);
  const Word* const generator = details + TileTables::generator;
  Word x_meets_z = 0;
  Word z_meets_x = 0;
  for (int w = 0; w < tile.words(); ++w) {
    x_meets_z ^= tile.key(entry, w) & generator[w] >> 1;
    z_meets_x ^= tile.key(entry, w) >> 1 & generator[w];
  }
  if (!parity((x_meets_z ^ z_meets_x) & x_bits)) return;

  const std::uint32_t hash = tile.hashes[entry];
  const auto step = static_cast<std::uint32_t>(details[TileTables::hash_step]);
  const std::uint32_t partner = tile.find_partner(entry, hash ^ step, generator);
  if (partner < entry) return;

  const Truncation& truncation = tile.pass.truncation;
  const bool mirrors = parity(x_meets_z & x_bits) != ((hash & step & 1) != 0);
  const Turn turn = Turn{bit_cast<double>(details[TileTables::cos]), bit_cast<double>(details[TileTables::sin]),
                         is_differential<Coefficient> ? tile.pass.tables.pushes[gate] : 0}
                        .mirrored_if(mirrors);
  const Coefficient own = tile.coefficients[entry];
  const Coefficient other = partner == tile.none ? Coefficient{} : tile.coefficients[partner];
  if constexpr (is_differential<Coefficient>) {
    // Fast memory adds 32 bits at a time.
    if (const std::uint64_t share = slope_share(own, other, mirrors, truncation.slope_scale); share != 0) {
      const auto low = static_cast<std::uint32_t>(share);
      const bool carries = Ops::add(&tile.slopes[2 * gate], low) + low < low;
      Ops::add(&tile.slopes[2 * gate + 1], static_cast<std::uint32_t>(share >> 32) + (carries ? 1 : 0));
    }
  }
  tile.coefficients[entry] = truncation.cut(turn.kept(own, other), tile.small);
  const Coefficient passed = truncation.cut(turn.passed(own, other), tile.small);
  if (partner != tile.none) {
    tile.coefficients[partner] = passed;
  } else if (!is_gone(passed)) {
    tile.begin_birth(entry, gate, false, passed);
  }
}

/// The entry with the lowest local operator that moves leads its block.
template <class Ops, class Format>
COSET_INLINE void meet_matrix(TileEntries<Ops, Format>& tile, std::uint32_t entry, const MatrixGate& matrix) {
  using Coefficient = typename Format::Coefficient;
  const TileTables& tables = tile.pass.tables;
  const unsigned reading = tables.channels.read(matrix.place, [&](std::uint32_t w) { return tile.key(entry, w); });
  const unsigned local = reading & 15;
  const unsigned movers = matrix.movers;
  if ((movers >> local & 1) == 0) return;

  const std::uint32_t hash = tile.hashes[entry];
  const unsigned flips_y = matrix.flips_y[local];
  const int first_step = tables.gate_count + static_cast<int>(matrix.first_step);
  std::uint16_t entries[16];
  entries[local] = static_cast<std::uint16_t>(entry);
  unsigned found = 1U << local;
  for (unsigned left = matrix.blocks[local] ^ found; left != 0; left &= left - 1) {
    const auto other = static_cast<unsigned>(lowest_bit(left));
    const Word* const step = tile.record(first_step + static_cast<int>(other ^ local));
    const std::uint32_t partner = tile.find_partner(
        entry, hash ^ static_cast<std::uint32_t>(step[TileTables::hash_step]) ^ (flips_y >> (other ^ local) & 1),
        step + TileTables::generator);
    if (partner == tile.none) continue;
    if (other < local && (movers >> other & 1) != 0) return;
    entries[other] = static_cast<std::uint16_t>(partner);
    found |= 1U << other;
  }

  ChannelTables::Block<Coefficient> block;
  block.local = local;
  block.negated_steps = matrix.negated_steps(reading, (hash & 1) != 0);
  block.present = 0;
  for_each_bit(found, [&](int member) {
    block.inputs[member] = tile.coefficients[entries[member]];
    block.present |= (is_gone(block.inputs[member]) ? 0U : 1U) << member;
  });
  if ((block.present & movers) == 0) return;
  tables.channels.mix(matrix, block, [&](unsigned member, const Coefficient& mixed) {
    const Coefficient kept = tile.pass.truncation.cut(mixed, tile.small);
    if ((found >> member & 1) != 0) {
      tile.coefficients[entries[member]] = kept;
    } else if (!is_gone(kept)) {
      const unsigned step = member ^ local;
      tile.begin_birth(entry, first_step + static_cast<int>(step), (flips_y >> step & 1) != 0, kept);
    }
  });
}

/// Applies the Pauli channels [begin, end) of the window.
template <class Ops, class Format>
COSET_INLINE void meet_noise(TileEntries<Ops, Format>& tile, std::uint32_t entry, std::uint32_t begin,
                             std::uint32_t end) {
  const TileTables& tables = tile.pass.tables;
  if (begin == end) return;
  auto coefficient = tile.coefficients[entry];
  if (is_gone(coefficient)) return;
  const auto damp = [&](Factor factor) {
    coefficient = tile.pass.truncation.cut_seldom(times(coefficient, factor), tile.small);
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
  tile.coefficients[entry] = coefficient;
}

}  // namespace coset::detail

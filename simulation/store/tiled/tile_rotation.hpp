// What an entry of a tile does at a rotation. Most have no partner and are too small to branch, and only shrink. The
// others become events, which the threads then take side by side.
#pragma once

#include <coset/simulation/store/tiled/term_tile.hpp>

namespace coset::detail {

/// Returns whether the entry is dead. Unless it `ComparesKeys`, it takes an entry with the right hash for the partner.
/// So `unconfirmed` counts the partners found, and `settle_rotation` takes off those that are true.
template <bool ComparesKeys, class Tile>
COSET_INLINE bool meet_rotation(Tile& tile, std::uint32_t entry, TileNode node, std::uint32_t gate,
                                std::uint32_t& unconfirmed) {
  using Coefficient = typename Tile::Coefficient;
  const Coefficient own = tile.coefficient(entry);
  const TileTurn angle = tile.turn(gate);
  const std::uint32_t partner = tile.find(node.hash() ^ tile.step(gate), [&](std::uint32_t other) {
    return !ComparesKeys || tile.are_partners(entry, other, tile.generator(gate));
  });
  const Rule& rule = tile.pass.rule;
  const Turn turn{angle.cos, angle.sin, is_differential<Coefficient> ? tile.pass.tables.turns[gate].push : 0};
  const Coefficient kept = turn.kept_alone(own);
  const Coefficient passed = turn.passed_alone(own);
  const bool is_alone = partner == Tile::none;
  const bool stays = rule.keeps(kept);
  const bool spreads = rule.keeps(passed);
  const bool only_shrinks = is_alone & stays & !spreads;
  if (only_shrinks) tile.coefficient(entry) = rule.shrink(kept, passed, tile.small);
  if (!is_alone) ++unconfirmed;
  // Of a pair, the lower leads. `none` is above all entries.
  if (!only_shrinks & (entry <= partner) & !(is_alone & is_gone(own))) tile.add_event(entry, partner);
  return is_gone(own);
}

template <class Tile>
COSET_INLINE bool anticommutes(const Tile& tile, std::uint32_t entry, std::uint32_t gate) {
  Word met = 0;
  for (int w = 0; w < tile.words(); ++w) met ^= tile.key(entry, w) & tile.reads(gate)[w];
  return parity(met);
}

/// Turns an entry and its partner, who may be `none`.
template <class Tile>
COSET_INLINE void settle_rotation(Tile& tile, std::uint32_t entry, std::uint32_t partner, TileNode node,
                                  std::uint32_t gate, std::uint32_t& unconfirmed) {
  using Coefficient = typename Tile::Coefficient;
  Word x_meets_z = 0;
  Word differ = 0;
  const bool is_alone = partner == Tile::none;
  for (int w = 0; w < tile.words(); ++w) {
    const Word word = tile.key(entry, w);
    const Word generator = tile.generator(gate)[w];
    x_meets_z ^= word & generator >> 1;
    if (!is_alone) differ |= tile.key(partner, w) ^ word ^ generator;
  }
  if (differ != 0) return;
  if (!is_alone) unconfirmed -= 2;

  const Rule& rule = tile.pass.rule;
  const std::uint32_t step = tile.step(gate);
  const TileTurn angle = tile.turn(gate);
  const bool mirrors = parity(x_meets_z & x_bits) != ((node.hash() & step & 1) != 0);
  const Turn turn =
      Turn{angle.cos, angle.sin, is_differential<Coefficient> ? tile.pass.tables.turns[gate].push : 0}.mirrored_if(
          mirrors);
  const Coefficient own = tile.coefficient(entry);
  const Coefficient other = is_alone ? Coefficient{} : tile.coefficient(partner);
  if constexpr (is_differential<Coefficient>) {
    // Fast memory adds 32 bits at a time.
    if (const std::uint64_t share = slope_share(own, other, mirrors, rule.slope_scale); share != 0) {
      const auto low = static_cast<std::uint32_t>(share);
      const bool carries = Tile::Ops::add(&tile.slopes()[2 * gate], low) + low < low;
      Tile::Ops::add(&tile.slopes()[2 * gate + 1], static_cast<std::uint32_t>(share >> 32) + (carries ? 1 : 0));
    }
  }
  tile.coefficient(entry) = rule.cut_seldom(turn.kept(own, other), tile.small);
  const Coefficient passed = rule.cut_seldom(turn.passed(own, other), tile.small);
  if (!is_alone) {
    tile.coefficient(partner) = passed;
  } else if (!is_gone(passed)) {
    const std::uint32_t child = tile.begin_birth(entry, gate, passed);
    if (child != Tile::none) tile.insert(child, node.hash() ^ step, node.group());
  }
}

}  // namespace coset::detail

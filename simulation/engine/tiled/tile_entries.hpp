#pragma once

#include <coset/simulation/engine/tiled/tile_memory.hpp>

namespace coset::detail {

/// The terms of a tile as one thread of its team sees them: how to find one, and how to add one.
template <class Ops, class Format>
struct TileEntries : TileMemory<Format> {
  using Coefficient = typename Format::Coefficient;
  using Index = std::uint32_t;

  // A slot holds an entry's number under some bits of its hash.
  static constexpr int entry_bits = 13;
  static constexpr Index entry_mask = (1U << entry_bits) - 1;
  static constexpr Index none = ~0U;
  static_assert(TileShape::most_room <= entry_mask);

  COSET_INLINE TileEntries(void* memory, const TilePass& pass, bool has_noise)
      : TileMemory<Format>(memory, Format(pass.tables.key_words), pass.shape, pass.tables.set_words, has_noise),
        pass(pass),
        format(pass.tables.key_words) {}

  COSET_INLINE int words() const { return format.key_words(); }
  COSET_INLINE Word& key(Index entry, int w) const { return this->keys[w * pass.shape.room + entry]; }
  COSET_INLINE Index slot_count() const { return TileNeeds::slots_per_entry * pass.shape.room; }
  COSET_INLINE const Word* record(int number) const {
    return pass.tables.gates + number * (TileTables::generator + words());
  }

  COSET_INLINE void insert(Index entry) const {
    Probe at = probe(this->hashes[entry]);
    while (!Ops::exchange_if(&this->slots[at.slot], none, at.tag | entry)) at.slot = next_slot(at.slot);
  }

  /// The entry whose key is that of `entry` times the generator, or `none`.
  COSET_INLINE Index find_partner(Index entry, Index hash, const Word* generator) const {
    for (Probe at = probe(hash);; at.slot = next_slot(at.slot)) {
      Index held = this->slots[at.slot];
      while (held != none && (held ^ at.tag) > entry_mask) held = this->slots[at.slot = next_slot(at.slot)];
      if (held == none) return none;
      Word differ = 0;
      for (int w = 0; w < words(); ++w) differ |= key(held & entry_mask, w) ^ key(entry, w) ^ generator[w];
      if (differ == 0) return held & entry_mask;
    }
  }

  /// Gives birth to the product of an entry and a record's generator. `flips_y` is for a change of y mod 2 that the
  /// record's hash leaves out.
  ///
  /// Few threads of a warp give birth at once, so each only notes what it takes for others to finish side by side.
  COSET_INLINE void begin_birth(Index parent, int number, bool flips_y, const Coefficient& coefficient) {
    if (pass.truncation.limits_weight()) {
      int weight = 0;
      for (int w = 0; w < words(); ++w)
        weight += word_weight(key(parent, w) ^ record(number)[TileTables::generator + w]);
      if (pass.truncation.drops_for_weight(weight, coefficient, heavy)) return;
    }
    const Index child = Ops::add(&this->counts->entries, 1U);
    if (child >= pass.shape.room) return;
    this->coefficients[child] = coefficient;
    this->hashes[child] = (2 * static_cast<Index>(number) + (flips_y ? 1 : 0)) << entry_bits | parent;
  }

  COSET_INLINE void complete_birth(Index child) const {
    const Index parent = this->hashes[child] & entry_mask;
    const Index note = this->hashes[child] >> entry_bits;
    const Word* const details = record(static_cast<int>(note / 2));
    for (int w = 0; w < words(); ++w) key(child, w) = key(parent, w) ^ details[TileTables::generator + w];
    this->hashes[child] = this->hashes[parent] ^ static_cast<Index>(details[TileTables::hash_step]) ^ note % 2;
    this->groups[child] = this->groups[parent];
    insert(child);
  }

  const TilePass& pass;
  Format format;
  NormTally small;
  NormTally heavy;

 private:
  struct Probe {
    Index slot;
    Index tag;
  };
  COSET_INLINE Probe probe(Index hash) const {
    const Index mixed = hash * 0x9e3779b1U;
    return {static_cast<Index>(std::uint64_t{mixed} * slot_count() >> 32), mixed << entry_bits};
  }
  COSET_INLINE Index next_slot(Index slot) const { return slot + 1 == slot_count() ? 0 : slot + 1; }
};

}  // namespace coset::detail

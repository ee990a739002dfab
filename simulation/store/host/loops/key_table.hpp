#pragma once

#include <coset/simulation/terms/row.hpp>

#include <cstdint>

namespace coset::detail {

/// Finds the entries of a bin by their hashes. It does not own its memory.
///
/// The entries of a slot form a chain, newest first. A link is 0, or holds from the top down: a 1, the bits of the hash
/// that the slot does not tell, whether the chain goes on, and the entry. So most searches read one link and no more.
struct KeyTable {
  static constexpr std::uint32_t multiplier = 0x9e3779b1;
  static constexpr std::uint32_t occupied = 1U << 31;
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t* heads;  ///< by slot
  std::uint32_t* next;   ///< by entry
  int slot_bits;         ///< at most 30; there is room for half as many entries as slots

  COSET_INLINE std::uint32_t slot(std::uint32_t hash) const { return hash * multiplier >> (32 - slot_bits); }
  COSET_INLINE std::uint32_t tag(std::uint32_t hash) const { return hash * multiplier << slot_bits | occupied; }
  COSET_INLINE std::uint32_t goes_on() const { return 1U << (slot_bits - 1); }
  COSET_INLINE std::uint32_t entry_of(std::uint32_t link) const { return link & (goes_on() - 1); }

  COSET_INLINE void insert(std::uint32_t entry, std::uint32_t hash) const {
    push(slot(hash), entry, tag(hash) | entry);
  }

  /// Puts an entry at the head of a chain. `link` does not yet tell whether the chain goes on.
  COSET_INLINE void push(std::size_t slot, std::size_t entry, std::uint32_t link) const {
    const std::uint32_t older = next[entry] = heads[slot];
    heads[slot] = link | older >> 31 << (slot_bits - 1);
  }

  /// The newest entry that seems to have this hash and that `accepts` takes, or `none`.
  template <class Accepts>
  COSET_INLINE std::uint32_t find(std::uint32_t hash, Accepts&& accepts) const {
    for (std::uint32_t link = heads[slot(hash)];; link = next[entry_of(link)]) {
      if ((link ^ tag(hash)) >> slot_bits == 0 && accepts(entry_of(link))) return entry_of(link);
      if ((link & goes_on()) == 0) return none;
    }
  }
};

}  // namespace coset::detail

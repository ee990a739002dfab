// Finds the terms of a sum that a string is to be paired with, without trying those that cannot qualify.
#pragma once

#include <coset/simulation/algebra/packed_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

enum class Pairing : std::uint8_t {
  all,
  anticommuting,
  clashing,  ///< strings that anticommute on some qubit
};

/// A term in a list. `Pairing::all` has one list. The others have one for each block, of the terms that act on it.
struct Partner {
  std::uint64_t key;
  std::uint32_t term;
  bool has_one_block;
  QubitBlock block;  ///< the term's own, whose index is the list's
};

/// Keys from `least` to `most`, with both.
struct KeyRange {
  std::uint64_t least;
  std::uint64_t most;
};

/// The lists of `sum`, whose terms have `keys`, in order of list, key and term.
std::vector<Partner> list_partners(const PackedSum& sum, std::span<const std::uint64_t> keys, Pairing pairing);

/// A sum and its lists, in any memory.
struct PartnerFinder {
  PackedSumView sum;
  const Partner* partners;
  std::size_t size;
  Pairing pairing;

  /// Calls `visit(partner, pairs)` for candidates with a key in `keys`. Each term that pairs with `string` comes once
  /// with `pairs` set. A visitor need not branch on that, which a processor could not predict.
  template <class Visit>
  COSET_INLINE void for_each_candidate(BlockString string, KeyRange keys, Visit&& visit) const {
    if (pairing == Pairing::all) {
      const std::size_t end = end_of(0, keys.most);
      for (std::size_t at = first_from(0, keys.least); at < end; ++at) visit(partners[at], true);
      return;
    }
    for (const QubitBlock* block = string.first; block != string.last; ++block) {
      const std::size_t end = end_of(block->index, keys.most);
      for (std::size_t at = first_from(block->index, keys.least); at < end; ++at) {
        visit(partners[at], pairs_in_list(string, *block, partners[at]));
      }
    }
  }

  COSET_INLINE std::uint64_t count(BlockString string, KeyRange keys) const {
    if (pairing == Pairing::all) return end_of(0, keys.most) - first_from(0, keys.least);
    std::uint64_t found = 0;
    for_each_candidate(string, keys, [&](const Partner& /*partner*/, bool pairs) { found += pairs ? 1 : 0; });
    return found;
  }

 private:
  COSET_INLINE std::size_t first_from(std::uint32_t list, std::uint64_t key) const {
    std::size_t low = 0;
    for (std::size_t high = size; low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      const Partner& partner = partners[middle];
      if (partner.block.index < list || (partner.block.index == list && partner.key < key)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  COSET_INLINE std::size_t end_of(std::uint32_t list, std::uint64_t key) const {
    return key == ~std::uint64_t{0} ? first_from(list + 1, 0) : first_from(list, key + 1);
  }

  /// Strings that share several blocks meet in several lists, and pair only in the first.
  COSET_INLINE bool pairs_in_list(BlockString string, const QubitBlock& block, const Partner& partner) const {
    std::uint64_t odd = 0;
    std::uint64_t any = 0;
    const auto compare = [&](const QubitBlock& p, const QubitBlock& q) {
      if (p.index < block.index) return false;
      const std::uint64_t anticommute = (p.x & q.z) ^ (p.z & q.x);
      odd ^= anticommute;
      any |= anticommute;
      return true;
    };
    if (string.last - string.first == 1 || partner.has_one_block) {
      compare(block, partner.block);
    } else {
      for_each_shared_block(string, sum.string(partner.term), compare);
    }
    return pairing == Pairing::clashing ? any != 0 : parity(odd);
  }
};

}  // namespace coset::detail

// Sums as the algebra's kernels read them, and an index that finds the terms that pair with a string. A string lists
// only the blocks of 64 qubits that it acts on, so it takes a block or two both in a molecule and on a lattice of any
// size.
#pragma once

#include <coset/core/bits.hpp>
#include <coset/simulation/complex_pauli_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// A string's operators on the qubits from 64 * `index` up. A qubit with both bits set has a Y.
struct QubitBlock {
  std::uint64_t x = 0;
  std::uint64_t z = 0;
  std::uint32_t index = 0;

  COSET_INLINE bool is_identity() const { return (x | z) == 0; }
};

/// A Pauli string, as its blocks by rising index. None of them is the identity.
struct BlockString {
  const QubitBlock* first;
  const QubitBlock* last;
};

struct ComplexParts {
  double real = 0;
  double imag = 0;

  COSET_INLINE bool is_zero() const { return real == 0 && imag == 0; }

  /// This number times i^power.
  COSET_INLINE ComplexParts turned(int power) const {
    const ComplexParts odd = (power & 1) != 0 ? ComplexParts{-imag, real} : *this;
    return (power & 2) != 0 ? ComplexParts{-odd.real, -odd.imag} : odd;
  }
};

/// Calls `visit(block of a, block of b)` for each index that both have, from the lowest up, until it returns false.
template <class Visit>
COSET_INLINE void for_each_shared_block(BlockString a, BlockString b, Visit&& visit) {
  while (a.first != a.last && b.first != b.last) {
    if (a.first->index < b.first->index) {
      ++a.first;
    } else if (b.first->index < a.first->index) {
      ++b.first;
    } else if (!visit(*a.first++, *b.first++)) {
      return;
    }
  }
}

/// The string of a product, without its phase, one block at a time.
struct ProductString {
  BlockString a;
  BlockString b;

  /// Returns the next block, or the identity once there are no more.
  COSET_INLINE QubitBlock next() {
    while (a.first != a.last && b.first != b.last) {
      if (a.first->index < b.first->index) return *a.first++;
      if (b.first->index < a.first->index) return *b.first++;
      const QubitBlock block{a.first->x ^ b.first->x, a.first->z ^ b.first->z, a.first->index};
      ++a.first;
      ++b.first;
      if (!block.is_identity()) return block;
    }
    if (a.first != a.last) return *a.first++;
    if (b.first != b.last) return *b.first++;
    return {};
  }

  /// The power of i that multiplies the string.
  COSET_INLINE int phase() const {
    int power = 0;
    for_each_shared_block(a, b, [&](const QubitBlock& p, const QubitBlock& q) {
      // Each qubit on which they anticommute gives i, or -i if it has YX, ZY or XZ.
      const std::uint64_t anticommute = (p.x & q.z) ^ (p.z & q.x);
      const std::uint64_t backwards = (p.x ^ q.x ^ p.z ^ q.z ^ (p.x & q.z)) & anticommute;
      power += popcount(anticommute) + (parity(backwards) ? 2 : 0);
      return true;
    });
    return power & 3;
  }
};

COSET_INLINE bool are_equal(ProductString one, ProductString other) {
  for (;;) {
    const QubitBlock p = one.next();
    const QubitBlock q = other.next();
    if (p.x != q.x || p.z != q.z || p.index != q.index) return false;
    if (p.is_identity()) return true;
  }
}

/// Hashes strings so that the hash of a product is the XOR of the hashes of its factors.
struct LinearHash {
  std::uint64_t seed = 0;
  std::uint64_t mask = ~std::uint64_t{0};

  COSET_INLINE std::uint64_t operator()(BlockString string) const {
    constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;  // SplitMix64's
    std::uint64_t hash = 0;
    for (const QubitBlock* block = string.first; block != string.last; ++block) {
      const std::uint64_t place = (seed << 34) + (std::uint64_t{block->index} << 7) + 1;
      for_each_bit(block->x, [&](int bit) { hash ^= mix_bits((place + bit) * stride); });
      for_each_bit(block->z, [&](int bit) { hash ^= mix_bits((place + 64 + bit) * stride); });
    }
    return hash & mask;
  }
};

/// The arrays of a PackedSum, in any memory.
struct PackedSumView {
  const QubitBlock* blocks;
  const std::size_t* starts;
  const ComplexParts* coefficients;

  COSET_INLINE BlockString string(std::size_t term) const { return {blocks + starts[term], blocks + starts[term + 1]}; }
};

struct PackedSum {
  std::vector<QubitBlock> blocks;
  std::vector<std::size_t> starts = {0};  ///< where each term begins in `blocks`, and where the last ends
  std::vector<ComplexParts> coefficients;

  std::size_t size() const { return coefficients.size(); }
  PackedSumView view() const { return {blocks.data(), starts.data(), coefficients.data()}; }

  void add(ProductString string, ComplexParts coefficient);
};

/// Packs the terms of `first`, and then those of `second`. `Sum` is PauliSum or ComplexPauliSum. Throws
/// std::length_error at 2^31 terms, so that a term's number fits any 32-bit integer.
template <class Sum>
PackedSum pack(const Sum& first, const Sum& second = {});

/// A PauliSum takes only the real parts.
template <class Sum>
Sum unpack(const PackedSum& packed);

/// Which pairs of strings an operation needs.
enum class Pairing : std::uint8_t {
  all,
  anticommuting,
  clashing,  ///< strings that anticommute on some qubit
};

/// An entry in the index of a sum. For `Pairing::all` the index is one list of all terms. Otherwise it has a list for
/// each block of qubits, of the terms that act on that block.
struct Partner {
  std::uint64_t key;
  std::uint32_t term;
  bool has_one_block;
  QubitBlock block;  ///< the term's own, whose index is the list's
};

/// The keys from `least` to `most`, inclusive.
struct KeyRange {
  std::uint64_t least;
  std::uint64_t most;
};

/// Builds the index of `sum`, whose terms have `keys`. It is sorted by list, then by key, then by term.
std::vector<Partner> list_partners(const PackedSum& sum, std::span<const std::uint64_t> keys, Pairing pairing);

/// Finds the terms of a sum that pair with a string, without trying those that cannot. Its arrays may lie in any
/// memory.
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

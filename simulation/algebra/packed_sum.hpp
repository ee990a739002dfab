// Sums as the algebra's kernels read them. A string lists only the blocks of 64 qubits that it acts on, so a molecule's
// takes a word or two, and so does a lattice's on any number of qubits.
#pragma once

#include <coset/core/bits.hpp>
#include <coset/simulation/complex_pauli_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// A string's operators on the qubits from 64 * `index` up. A qubit with both bits set has a Y.
struct QubitBlock {
  std::uint64_t x = 0;
  std::uint64_t z = 0;
  std::uint32_t index = 0;

  COSET_INLINE bool is_identity() const { return (x | z) == 0; }
};

/// Blocks by rising index, of which none is the identity.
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

  /// The identity once there are no more.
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

/// A hash under which a product's is the XOR of its factors'.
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
  std::vector<std::size_t> starts = {0};  ///< of each term in `blocks`, and their end
  std::vector<ComplexParts> coefficients;

  std::size_t size() const { return coefficients.size(); }
  PackedSumView view() const { return {blocks.data(), starts.data(), coefficients.data()}; }

  void add(ProductString string, ComplexParts coefficient);
};

/// The terms of `first`, then those of `second`. `Sum` is PauliSum or ComplexPauliSum.
/// Throws std::length_error at 2^31 terms, so that a term's number fits any 32-bit integer.
template <class Sum>
PackedSum pack(const Sum& first, const Sum& second = {});

/// A PauliSum takes only the real parts.
template <class Sum>
Sum unpack(const PackedSum& packed);

}  // namespace coset::detail

// Which terms a gradient keeps beyond those of the value.
//
// With each angle rounded to a multiple of pi/2, the state is a stabilizer state at every gate, and a string has an
// expectation value only if it commutes with all stabilizers. Its syndrome is a linear hash of those that it does not
// commute with. Each rotation that is still ahead can add the syndrome of its generator, at the price of a sine. So the
// syndrome tells how much of a term can reach the value, and that is its prospect. run/syndromes.hpp makes the numbers.
#pragma once

#include <coset/simulation/terms/row.hpp>

namespace coset::detail {

struct Prospects {
  /// Strings with the syndrome 0 are few, and count in full. This is far over 1, so that one whose tangent has
  /// cancelled by chance still stays.
  static constexpr double direct = 1024;

  double near = 1;  ///< for a string that one gate can give the syndrome 0
  double far = 1;   ///< for all others
  /// A Bloom filter of the syndromes of all gates. It lies where the terms do.
  const Word* filter = nullptr;
  Word last_word = 0;  ///< of the filter, whose length is a power of two

  /// Finds the word of the filter and the bits in it that stand for a syndrome. `Words` is a word or a vector of them.
  template <class Words>
  COSET_INLINE void find_mark(const Words& syndrome, Words& word, Words& bits) const {
    // Syndromes are linear, so unmixed bits would make the false matches of related strings come together.
    const Words hash = syndrome * Word{0x9e3779b97f4a7c15};
    const Words one = Words{} + 1;
    word = hash >> 20 & last_word;
    bits = one << (hash >> 58) | one << (hash >> 52 & 63) | one << (hash >> 46 & 63) | one << (hash >> 40 & 63);
  }

  COSET_INLINE double of(Word syndrome) const {
    Word word = 0;
    Word bits = 0;
    find_mark(syndrome, word, bits);
    const double indirect = (bits & ~filter[word]) == 0 ? near : far;
    return syndrome == 0 ? direct : indirect;
  }
};

}  // namespace coset::detail

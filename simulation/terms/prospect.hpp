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

  /// The word of the filter and the bits in it that stand for a syndrome.
  struct Mark {
    Word word;
    Word bits;
  };

  COSET_INLINE Mark mark_of(Word syndrome) const {
    // Syndromes are linear, so unmixed bits would make the false matches of related strings come together.
    const Word hash = syndrome * 0x9e3779b97f4a7c15;
    const auto bit = [hash](int shift) { return Word{1} << (hash >> shift & 63); };
    return {hash >> 20 & last_word, bit(58) | bit(52) | bit(46) | bit(40)};
  }

  COSET_INLINE double of(Word syndrome) const {
    const Mark mark = mark_of(syndrome);
    const double indirect = (mark.bits & ~filter[mark.word]) == 0 ? near : far;
    return syndrome == 0 ? direct : indirect;
  }
};

}  // namespace coset::detail

// What is asked of each row between windows. Every back end calls these functions.
#pragma once

#include <coset/simulation/terms/arithmetic.hpp>

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// A product state on the slots of keys, as words.
///
/// For each word of a key there are three masks, which serve all qubits that lie on an axis: the bits that must be 0,
/// the X bits that must equal their Z bits, and the bits that flip the sign. Each other qubit follows, in the circuit's
/// order so that products round alike everywhere, as its slot and its expectation values of X, Z and Y.
struct SlotState {
  static constexpr int masks_per_word = 3;
  static constexpr int words_per_tilted_qubit = 4;

  const Word* words;
  int count;

  /// The expectation value of what a key's stored coefficient multiplies.
  COSET_INLINE double expectation(const Word* key, int key_words) const {
    Word flips = 0;
    const Word* at = words;
    for (int w = 0; w < key_words; ++w, at += masks_per_word) {
      if (((key[w] & at[0]) | ((key[w] ^ key[w] >> 1) & at[1])) != 0) return 0;
      flips ^= key[w] & at[2];
    }
    double product = parity(flips) != is_stored_negated(key, key_words) ? -1 : 1;
    for (; at != words + count; at += words_per_tilted_qubit) {
      const Word pauli = key[at[0] / 32] >> 2 * (at[0] % 32) & 3;
      if (pauli != 0) product = rounded_product(product, bit_cast<double>(at[pauli]));
    }
    return product;
  }
};

/// What a row adds to a sum over all rows: its share of the expectation value in `state`, or, if that has no words, the
/// square of its coefficient times `scale`.
struct RowShare {
  SlotState state;
  double scale = 1;

  COSET_INLINE double operator()(RowShape shape, const Word* row) const {
    if (state.count > 0) return rounded_product(shape.value(row), state.expectation(row, shape.key_words()));
    const double scaled = rounded_product(shape.value(row), scale);
    return rounded_product(scaled, scaled);
  }
};

/// Starts the way back of a gradient: the derivative of the value by a coefficient is its string's expectation value.
COSET_INLINE void seed_adjoint(RowShape shape, Word* row, SlotState state) {
  row[shape.key_words()] = bit_cast<Word>(state.expectation(row, shape.key_words()));
}

/// Orders terms by magnitude, and then by a hash of their strings. Read as one little-endian number, it is a radix key.
struct Priority {
  Word tie;
  Word magnitude;

  COSET_INLINE bool is_above(const Priority& other) const {
    return magnitude != other.magnitude ? magnitude > other.magnitude : tie > other.tie;
  }
};

/// The length of the array that select_priority needs for `count` priorities.
inline std::uint64_t room_to_select(std::uint64_t count) { return count + count / 2 + 1; }

/// `tie_hash` holds the value of a linear hash for each bit of a key.
COSET_INLINE Priority priority_of(RowShape shape, const Word* row, const Word* tie_hash) {
  Priority priority{0, bit_cast<Word>(magnitude(shape.value(row)))};
  for (int w = 0; w < shape.key_words(); ++w)
    for_each_bit(row[w], [&](int bit) { priority.tie ^= tie_hash[64 * w + bit]; });
  return priority;
}

/// Drops the terms that have no higher priority than `last_dropped`.
struct PriorityCut {
  Priority last_dropped;
  const Word* tie_hash;
  double scale;  ///< a power of two that brings what is dropped into [0, 1]

  COSET_INLINE bool drops(RowShape shape, const Word* row, NormSums& dropped) const {
    const double size = magnitude(shape.value(row));
    if (bit_cast<Word>(size) > last_dropped.magnitude) return false;
    if (bit_cast<Word>(size) == last_dropped.magnitude && priority_of(shape, row, tie_hash).is_above(last_dropped)) {
      return false;
    }
    NormTally tally;
    tally.add(rounded_product(size, scale));
    dropped += tally.sums();
    return true;
  }
};

/// Returns the position of the first of `count` rising numbers that is above `number`, or `count`.
template <class Number>
COSET_INLINE std::uint32_t first_above(const Number* numbers, std::uint32_t count, Number number) {
  std::uint32_t low = 0;
  while (low < count) {
    const std::uint32_t middle = low + (count - low) / 2;
    if (numbers[middle] > number) {
      count = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// A hash table of keys, which lie `stride` words apart in any memory.
struct KeyIndex {
  static constexpr std::uint64_t none = ~std::uint64_t{0};

  const Word* keys;
  int key_words;
  int stride;
  const std::uint64_t* slots;  ///< positions of keys, or `none`
  std::uint64_t slot_count;    ///< a power of two

  /// The slot that has the key, or else the empty one where it would be.
  COSET_INLINE std::uint64_t slot_of(const Word* key) const {
    Word hash = 0;
    for (int w = 0; w < key_words; ++w) hash = mix_bits(hash + key[w]);
    for (;; ++hash) {
      const std::uint64_t held = slots[hash & (slot_count - 1)];
      Word differ = 0;
      for (int w = 0; w < key_words && held != none; ++w) differ |= key[w] ^ keys[held * stride + w];
      if (differ == 0) return hash & (slot_count - 1);
    }
  }

  /// The position of the first equal key, or `none`.
  COSET_INLINE std::uint64_t find(const Word* key) const { return slots[slot_of(key)]; }
};

/// A KeyIndex in host memory. The keys must outlive it.
class HostKeyIndex {
 public:
  HostKeyIndex(std::span<const Word> keys, int key_words, int stride)
      : size_(keys.size() / stride),
        slots_(std::bit_ceil(2 * size_ + 1), KeyIndex::none),
        index_{keys.data(), key_words, stride, slots_.data(), slots_.size()} {
    for (std::size_t i = size_; i-- > 0;) slots_[index_.slot_of(&keys[i * stride])] = i;
  }
  HostKeyIndex(const HostKeyIndex&) = delete;
  HostKeyIndex& operator=(const HostKeyIndex&) = delete;

  std::size_t size() const { return size_; }
  const KeyIndex& view() const { return index_; }

 private:
  std::size_t size_;
  std::vector<std::uint64_t> slots_;
  KeyIndex index_;
};

}  // namespace coset::detail

#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/terms/arithmetic.hpp>
#include <coset/simulation/terms/term_order.hpp>

#include <algorithm>

namespace coset::detail {

TermOrder::TermOrder(const std::vector<Qubit>& qubit_of_slot, RowShape shape)
    : shape_(shape), place_of_slot_(qubit_of_slot.size()) {
  const auto slots = host::order_by_key(qubit_of_slot.size(), [&](std::size_t slot) { return qubit_of_slot[slot]; });
  for (std::size_t place = 0; place < slots.size(); ++place) place_of_slot_[slots[place]] = place;
}

std::vector<std::size_t> TermOrder::of(std::span<const Word> rows) const {
  return host::order_by_words(rows.size() / shape_.row_words(), [&](std::size_t term, std::size_t depth) {
    return word(&rows[term * shape_.row_words()], depth);
  });
}

bool TermOrder::string_precedes(const Word* key, const Word* other) const {
  for (std::size_t index = 0;; ++index) {
    const Word own = spelling(key, index);
    const Word others = spelling(other, index);
    if (own != others || own == 0) return own < others;
  }
}

Word TermOrder::word(const Word* row, std::size_t depth) const {
  return depth == 0 ? ~bit_cast<Word>(magnitude(shape_.value(row))) : spelling(row, depth - 1);
}

/// A qubit takes an octal digit: its Pauli, 4 for an identity that a factor follows, and 0 after the last factor.
Word TermOrder::spelling(const Word* key, std::size_t index) const {
  constexpr std::size_t digits = 21;
  Word word = 0444'444'444'444'444'444'444;
  std::size_t used_digits = 0;
  for (int w = 0; w < shape_.key_words(); ++w) {
    for_each_bit((key[w] | key[w] >> 1) & x_bits, [&](int bit) {
      const std::size_t place = place_of_slot_[32 * w + bit / 2];
      if (place < index * digits) return;
      const std::size_t digit = place - index * digits;
      used_digits = std::max(used_digits, digit + 1);
      if (digit < digits) word ^= (4 | (key[w] >> bit & 3)) << 3 * (digits - 1 - digit);
    });
  }
  return word & ~Word{0} << 3 * (digits - std::min(used_digits, digits));
}

}  // namespace coset::detail

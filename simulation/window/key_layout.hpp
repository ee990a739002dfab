#pragma once

#include <coset/simulation/compile/packed_pauli.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// Which slot of a key stands for which qubit. A qubit gets a slot when the sum may first reach it, so keys are as wide
/// as the sum and not as the circuit.
class KeyLayout {
 public:
  static int words_for(std::size_t slots) {
    return static_cast<int>(std::max<std::size_t>(1, divide_up<std::size_t>(slots, 32)));
  }

  /// Where a key holds a bit of a qubit. Gives the qubit a slot if it has none.
  Bit place(Bit bit) {
    const Qubit qubit = bit / 2;
    if (qubit >= slot_of_qubit_.size()) slot_of_qubit_.resize(qubit + 1, no_slot);
    if (slot_of_qubit_[qubit] == no_slot) {
      slot_of_qubit_[qubit] = static_cast<Qubit>(qubit_of_slot_.size());
      qubit_of_slot_.push_back(qubit);
    }
    return 2 * slot_of_qubit_[qubit] + bit % 2;
  }

  /// The same, if the qubit has a slot.
  std::optional<Bit> find(Bit bit) const {
    if (bit / 2 >= slot_of_qubit_.size() || slot_of_qubit_[bit / 2] == no_slot) return std::nullopt;
    return 2 * slot_of_qubit_[bit / 2] + bit % 2;
  }

  /// Whether `key` has a bit of a qubit set. The key may be older and narrower than this layout.
  bool has(std::span<const Word> key, Bit bit) const {
    const std::optional<Bit> at = find(bit);
    return at && *at / 64 < key.size() && (key[*at / 64] >> *at % 64 & 1) != 0;
  }

  std::span<const Qubit> qubit_of_slot() const { return qubit_of_slot_; }
  int key_words() const { return words_for(qubit_of_slot_.size()); }

 private:
  static constexpr Qubit no_slot = ~Qubit{0};

  std::vector<Qubit> slot_of_qubit_;
  std::vector<Qubit> qubit_of_slot_;
};

}  // namespace coset::detail

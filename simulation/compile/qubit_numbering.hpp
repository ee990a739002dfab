#pragma once

#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <unordered_map>
#include <vector>

namespace coset::detail {

/// Numbers the qubits that a run uses from 0, as they turn up, so that idle qubits cost the planner nothing.
class QubitNumbering {
 public:
  static constexpr Qubit hidden = ~Qubit{0};

  /// The number of a qubit of the circuit, which is new if it has none yet.
  Qubit number(Qubit qubit) {
    const auto [entry, is_new] = numbers_.try_emplace(qubit, static_cast<Qubit>(qubits_.size()));
    if (is_new) qubits_.push_back(qubit);
    return entry->second;
  }

  /// The number of a new qubit that is not the circuit's, such as one that holds a classical bit.
  Qubit add_hidden() {
    qubits_.push_back(hidden);
    return static_cast<Qubit>(qubits_.size() - 1);
  }

  bool has(Qubit qubit) const { return numbers_.contains(qubit); }

  /// Requires that the qubit has a number.
  Qubit number_of(Qubit qubit) const { return numbers_.at(qubit); }

  Qubit qubit(Qubit number) const { return qubits_[number]; }
  std::size_t size() const { return qubits_.size(); }

 private:
  std::unordered_map<Qubit, Qubit> numbers_;
  std::vector<Qubit> qubits_;
};

}  // namespace coset::detail

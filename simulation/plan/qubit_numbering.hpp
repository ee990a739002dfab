#pragma once

#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <unordered_map>
#include <vector>

namespace coset::detail {

/// Numbers the qubits that a run uses from 0, as they turn up, so that idle qubits cost the planner nothing.
class QubitNumbering {
 public:
  /// The number of a qubit of the circuit, which is new if it has none yet.
  Qubit number(Qubit qubit) {
    const auto [entry, is_new] = numbers_.try_emplace(qubit, static_cast<Qubit>(qubits_.size()));
    if (is_new) qubits_.push_back(qubit);
    return entry->second;
  }

  Qubit qubit(Qubit number) const { return qubits_[number]; }
  std::size_t size() const { return qubits_.size(); }

 private:
  std::unordered_map<Qubit, Qubit> numbers_;
  std::vector<Qubit> qubits_;
};

}  // namespace coset::detail

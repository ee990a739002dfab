#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/registers.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

namespace coset::detail::qasm {

/// The measurements of a program, numbered from 0, and what later statements do with their qubits and bits.
class Measurements {
 public:
  /// Records a measurement, and returns its number.
  std::size_t add(Qubit qubit, std::size_t bit);

  /// Records that a gate or a reset acts on these qubits.
  void touch(std::span<const Qubit> qubits);

  /// The condition that `bits`, with bit 0 the least significant, hold the whole number `value`. Records that it reads
  /// them. Bits that were never measured are 0, and are left out unless that makes the condition false.
  ///
  /// Throws InputError if the bits cannot hold the value, or too many of them were measured.
  std::vector<BitValue> compare(const Operand& bits, const Token& value);

  /// For each measurement, whether it is mid-circuit: a condition reads its bit later, or a gate, a reset or a
  /// mid-circuit measurement acts on its qubit later.
  std::vector<bool> mid_circuit() const;

 private:
  struct Measurement {
    Qubit qubit;
    std::size_t bit;
  };

  std::vector<Measurement> measurements_;
  // For each measured qubit and bit, how many measurements came before its last use.
  std::unordered_map<Qubit, std::size_t> touched_;
  std::map<std::size_t, std::size_t> read_;
};

}  // namespace coset::detail::qasm

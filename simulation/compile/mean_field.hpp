// What the guided rule knows of the state: a product state that follows the circuit, and how far each qubit can have
// turned from the axis that it started on.
#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/compile/lowering.hpp>
#include <coset/simulation/product_state.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// The state of one qubit. Paulis are numbered as in keys.
struct QubitField {
  std::array<float, 4> values = {1, 0, 1, 0};  ///< the expectation value of each Pauli
  /// A guess at the largest expectation value of a string that anticommutes with `axis` here. If it is 0, all such
  /// values are exactly 0.
  float reach = 0;
  std::uint8_t axis = static_cast<std::uint8_t>(Pauli::Z);
};

/// A qubit's field before some gate changed it.
struct FieldChange {
  Qubit qubit;
  QubitField before;
};

/// Takes a product state through a circuit, from its first gate to its last. After each gate, every qubit gets the
/// expectation values that it would have if the state before the gate were that product.
///
/// It works in the frame of the keys, so a segment's Clifford acts first, and then its operations from last to first.
class MeanField {
 public:
  MeanField(const ProductState& state, const QubitNumbering& numbering);

  /// These append one change for each qubit that the gate acts on, by rising qubit.
  void apply(const CliffordMap& clifford, MeteredVector<FieldChange>& changes);
  void apply(const Operation& operation, MeteredVector<FieldChange>& changes);

  void undo(const FieldChange& change) { qubits_[change.qubit] = change.before; }

  const QubitField& operator[](Qubit qubit) const { return qubits_[qubit]; }
  std::size_t size() const { return qubits_.size(); }

 private:
  void rotate(const Operation& rotation, std::span<const FieldChange> changes);
  void apply_channel(const Operation& channel, std::span<FieldChange> changes);
  /// The expectation value of a Hermitian operator.
  double value_of(const PackedPauli& pauli) const;
  /// Raises the reach of the qubits whose axes anticommute with a string that multiplies terms by `strength`.
  void spread(const PackedPauli& pauli, double strength);

  std::vector<QubitField> qubits_;
};

}  // namespace coset::detail

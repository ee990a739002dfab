#pragma once

#include <coset/simulation/compile/lowering.hpp>
#include <coset/simulation/compile/parities.hpp>

#include <vector>

namespace coset::detail {

/// All that the samples of one echo share.
struct EchoPlan {
  /// Throws std::invalid_argument if the circuit is not unitary.
  EchoPlan(const Circuit& circuit, const PauliSum& observable);

  /// The squared L2 norm of the observable, which no echo exceeds.
  double squared_norm = 0;
  /// The observable with a norm of 1. Each term also has a Z on one more qubit, the marker, which no gate touches.
  ///
  /// The engine's Pauli channels can only scale the terms that anticommute with some string. All terms do so with X on
  /// the marker, so such a channel can scale the whole sum, or the terms that commute with a parity.
  PauliSum start;
  PackedPauli marker_x;
  QubitNumbering numbering;

  MeteredVector<Operation> half;  ///< see Mirror
  double typical_sine = 1;        ///< of those rotations; see CircuitPlan
  std::vector<Parity> parities;
  /// The kick, and the same without the new terms that its rotations make.
  std::vector<Segment> kick;
  std::vector<Segment> diagonal_kick;

  std::size_t kick_rotations() const { return kick.back().operations.size(); }
};

/// The operation that multiplies the terms that anticommute with `string` by `factor`.
Operation scaling(const PackedPauli& string, double factor);

}  // namespace coset::detail

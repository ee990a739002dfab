#pragma once

#include <coset/simulation/plan/clifford_frame.hpp>
#include <coset/simulation/plan/gate_list.hpp>

#include <cstddef>
#include <vector>

namespace coset::detail {

/// exp(-i angle generator / 2). The generator is Hermitian, and may carry a minus sign.
struct Rotation {
  PackedPauli generator;
  double cos;
  double sin;
  std::size_t source;  ///< see LoweredGate
};

/// Rotations, then one Clifford, in the order that an observable meets them.
struct Segment {
  std::vector<Rotation> rotations;
  CliffordMap clifford;
  /// Whether the weight limit is applied after the Clifford.
  bool truncates = false;
};

/// Turns a circuit around, and moves its Cliffords towards the end by conjugating the rotations that they pass.
///
/// That undoes CX ladders, and saves passes over the sum. A segment ends where going on would make generators much
/// heavier than they were written. If `limits_weight`, one also ends after every run of Cliffords that may change a
/// weight, so that keys always have their true weights.
std::vector<Segment> fold_cliffords(const GateList& gates, bool limits_weight);

}  // namespace coset::detail

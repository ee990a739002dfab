// A brickwork of random two-qubit gates on a chain.
#pragma once

#include <coset/simulation/circuit.hpp>

#include <cstdint>
#include <vector>

namespace coset::perf {

/// A unitary on `left` and the next qubit.
struct Brick {
  Qubit left = 0;
  Channel::Matrix matrix;
};

/// Two layers of gates from the Haar measure, on the even bonds and then on the odd ones, and how far they are run. The
/// observable is Z on the middle qubit.
struct Brickwork {
  Qubit qubits = 0;
  std::size_t repeat = 1;
  double cutoff = 0;

  Qubit middle() const { return qubits / 2; }

  /// The same gates in every run.
  std::vector<Brick> bricks() const;

  Circuit circuit() const;
};

struct BrickworkCounts {
  std::uint64_t terms = 0;     ///< at the end
  std::uint64_t meetings = 0;  ///< over all gates, the terms that reach the gate and are not I on both its qubits
};

/// The counts of a run that drops nothing, found without propagating: a generic gate turns each string that it acts on
/// into all 15 that differ from it on the gate's qubits at most. Takes time and memory in proportion to 2^qubits.
BrickworkCounts count_untruncated(const Brickwork& brickwork);

}  // namespace coset::perf

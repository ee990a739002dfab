#pragma once

#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// One of the four kinds of gate that every unitary is lowered to.
struct LoweredGate {
  enum class Kind : std::uint8_t {
    rotation,       ///< exp(-i angle P / 2), where the angle is no multiple of pi/2
    quarter_turns,  ///< the same where it is one, which makes it a Clifford
    hadamard,
    cx,  ///< control first
  };

  Kind kind;
  std::uint8_t turns;  ///< 1, 2 or 3, for quarter_turns
  std::uint32_t weight;
  std::size_t first_factor;
  double angle;
  std::size_t source;  ///< the position in the circuit of the gate that it came from

  bool is_clifford() const { return kind != Kind::rotation; }
};

/// Lowered gates, in the order that they act on the state. The factors of a gate come in any order of qubits.
class GateList {
 public:
  /// An angle this close to a multiple of pi/2 is taken to be that multiple.
  static constexpr double clifford_tolerance = 1e-12;

  /// Sets the `source` of the gates that follow.
  void set_source(std::size_t source) { source_ = source; }

  /// Appends exp(-i angle axis / 2), or nothing if the angle is a multiple of 2 pi.
  void rotate(std::span<const PauliFactor> axis, double angle);
  void hadamard(Qubit qubit);
  void cx(Qubit control, Qubit target);

  /// Removes all but the first `size` gates.
  void shrink_to(std::size_t size);

  std::size_t size() const { return gates_.size(); }
  const LoweredGate& operator[](std::size_t gate) const { return gates_[gate]; }
  std::span<const PauliFactor> factors(const LoweredGate& gate) const {
    return {factors_.data() + gate.first_factor, gate.weight};
  }

 private:
  void append(LoweredGate::Kind kind, std::span<const PauliFactor> factors, double angle = 0, int turns = 0);

  std::vector<LoweredGate> gates_;
  std::vector<PauliFactor> factors_;
  std::size_t source_ = 0;
};

}  // namespace coset::detail

#pragma once

#include <coset/simulation/circuit.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace coset::detail::qasm {

struct Gate;

/// One line of a gate's body: another gate, or a rotation. A rotation on no qubits is a phase.
struct Step {
  const Gate* gate = nullptr;
  GateCall call;
  bool is_frame = false;     ///< one of a pair of inverses around the rest, which a control or a power leaves alone
  bool is_disputed = false;  ///< a phase that the specification gives to U, u2 or u3, and Qiskit does not
};

/// What a name stands for in a gate call.
struct Gate {
  enum class Kind : std::uint8_t {
    known,   ///< the circuit knows it by this name, unless it has no qubits
    given,   ///< the same, for an opaque gate whose channel the noise model gives
    delay,   ///< does nothing
    opaque,  ///< has no definition, or uses a gate that has none
  };

  /// What multiplying the angles of the body gives.
  enum class Powers : std::uint8_t { none, whole, all };

  std::string name;
  GateSignature signature;
  Kind kind = Kind::known;
  std::string_view undefined = {};  ///< for an opaque or given gate, the name that lacks a definition
  std::vector<Step> body = {};      ///< its product is the gate, with the phase that a control brings out
  std::uint64_t expanded = 1;       ///< as Circuit counts it
  Powers powers = Powers::none;
  bool is_own_inverse = false;
  const Gate* target = nullptr;  ///< the gate that this one puts under controls

  // What its body holds, at any depth.
  bool has_gradient_entries = false;
  bool has_reset = false;
  bool has_disputed_phase = false;
  bool controls_disputed_phase = false;

  /// Whether it is a defined gate whose body uses none of its parameters.
  bool ignores_angles = false;
};

/// Fills in the body of `gate`, which a file can use without defining it, as rotations with Qiskit's phase.
void add_built_in_body(Gate& gate);

/// Appends the phase by which the specification's gate of this name differs from Qiskit's, if it does.
void add_disputed_phase(Gate& gate);

/// The sum of the disputed phases in `gate`, which is NaN if one that is under a control does not cancel.
double disputed_phase(const Gate& gate, std::span<const double> angles);

/// The rotations that act as `rotation` does where qubit i has the value `controls[i]`. Its own qubits follow those.
void append_controlled(const Step& rotation, const std::vector<bool>& controls, std::vector<Step>& body);

}  // namespace coset::detail::qasm

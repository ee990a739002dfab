#pragma once

#include <coset/simulation/expression.hpp>
#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace coset {

/// How many qubits and angles a gate takes.
struct GateSignature {
  std::size_t qubits = 0;
  std::size_t angles = 0;

  friend bool operator==(const GateSignature&, const GateSignature&) = default;
};

/// One line in the body of a gate definition. Its qubits are positions among those of the gate being defined.
struct GateCall {
  std::string name;
  std::vector<Qubit> qubits;
  std::vector<Expression> angles = {};
};

/// A gate made of other gates.
struct GateDefinition {
  std::string name;
  GateSignature signature;
  std::vector<GateCall> body;
};

/// One gate of a circuit, as it was written. The views last until the circuit changes.
struct GateView {
  std::string_view name;  ///< "rotation" for a gate added by Circuit::rotate
  std::span<const Qubit> qubits;
  std::span<const double> angles;
  std::span<const Pauli> axis;  ///< a rotation's operator on each of `qubits`; empty for a named gate
};

namespace detail {
class CircuitLowering;
}

/// Gates in the order that they act on the state, kept as they were written.
///
/// A function that throws leaves the circuit as it was.
class Circuit {
 public:
  explicit Circuit(std::size_t qubits = 0);

  std::size_t qubits() const { return qubits_; }

  /// Adds `count` qubits after the present ones.
  Circuit& add_qubits(std::size_t count);

  /// Appends a built-in or defined gate: `circuit.add("rzz", {0, 1}, {0.3})`. docs/gates.md lists the built-in ones.
  ///
  /// Throws std::invalid_argument if the name is unknown, the counts do not fit the gate, a qubit repeats or lies
  /// outside the circuit, an angle is not finite (also inside a defined gate), or the circuit would expand to more than
  /// `max_expanded_gates`.
  Circuit& add(std::string_view name, const std::vector<Qubit>& qubits, const std::vector<double>& angles = {});

  /// Appends exp(-i angle axis / 2). Throws std::invalid_argument as `add` does.
  Circuit& rotate(const PauliString& axis, double angle);

  /// Defines a gate for later calls of `add` and later definitions. From here on it hides a built-in gate of that name.
  ///
  /// Throws std::invalid_argument if the name is already defined, a call in the body is wrong, or definitions nest
  /// deeper than `max_nesting`.
  Circuit& define(const GateDefinition& definition);

  /// The signature of the gate that `name` now means, if any.
  std::optional<GateSignature> find_gate(std::string_view name) const;

  /// The number of gates as written: a defined gate counts once.
  std::size_t size() const { return gates_.size(); }
  GateView operator[](std::size_t gate) const;

  static constexpr std::uint64_t max_expanded_gates = 100'000'000;
  static constexpr std::size_t max_nesting = 1000;

 private:
  friend class detail::CircuitLowering;

  /// What a name meant where it was used.
  struct Meaning {
    enum class Kind : std::uint8_t { built_in, defined, rotation } kind;
    std::size_t index;  // into the built-in gates, `definitions_` or `axes_`
  };
  struct Gate {
    Meaning meaning;
    std::size_t qubits_end;
    std::size_t angles_end;
  };
  struct Definition {
    GateDefinition written;
    std::vector<Meaning> meanings;  // of each call
    std::uint64_t expanded_gates;
    std::size_t nesting;
  };

  std::optional<Meaning> resolve(std::string_view name) const;
  GateSignature signature(Meaning meaning) const;
  std::uint64_t expanded_gates(Meaning meaning) const;
  Meaning check_call(std::string_view name, std::span<const Qubit> qubits, std::size_t angles, std::size_t width) const;
  void check_angles(std::string_view name, Meaning meaning, std::span<const double> angles) const;
  void check_room(std::string_view name, Meaning meaning) const;
  void append(Meaning meaning, std::span<const Qubit> qubits, std::span<const double> angles);

  std::size_t qubits_ = 0;
  std::uint64_t expanded_gates_ = 0;
  std::vector<Gate> gates_;
  std::vector<Qubit> operands_;
  std::vector<double> angles_;
  std::vector<Pauli> axes_;
  std::vector<Definition> definitions_;
  std::map<std::string, std::size_t, std::less<>> definition_by_name_;
};

}  // namespace coset

// The gates that a file can call, and those that modifiers make of them.
#pragma once

#include <coset/io/circuit_file.hpp>
#include <coset/io/circuits/program.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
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

  /// Which powers of the gate are had by multiplying the angles of its body.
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

/// Throws InputError at `name` unless the counts are those of the gate.
void check_call(const Gate& gate, const Token& name, std::size_t qubits, std::size_t angles);

/// The tools that use a name for a gate. Braket's names and those of stdgates.inc count in version 3, and Quantinuum's
/// after its include.
enum class Library : std::uint8_t { qiskit, version_3, quantinuum };

/// The gates that a file can call: those built into the circuit, and those declared so far. References to them last.
/// Each function throws InputError at its token.
class Gates {
 public:
  /// Definitions are added to `program`. Version 3 has more gates, and more names for some.
  Gates(Program& program, const ReadCircuitOptions& options, int version)
      : program_(program), options_(options), version_(version) {}

  /// Adds the gates of Quantinuum's hqslib1.inc.
  void include_quantinuum() { has_quantinuum_ = true; }

  /// The gate of Circuit that has this name, whatever the file defines. Null if there is none.
  const Gate* built_in(std::string_view name);

  /// The gate that the file means by this name. If there is none, `find` returns null and `get` throws.
  const Gate* find(std::string_view name);
  const Gate& get(const Token& name);

  /// Checks that a new gate may have this name.
  void check_name(const Token& name) const;

  /// Defines a gate with a body. It is opaque if one of its steps is.
  void define(const Token& name, GateSignature signature, std::vector<Step> body);

  /// Unless the noise model gives its channel, a built-in gate of the same name and signature keeps its meaning.
  void declare_opaque(const Token& name, GateSignature signature);

  /// Defines a gate that the file cannot name. Its name is changed if it is taken.
  const Gate& add_unnamed(Gate gate, const Token& place);

 private:
  struct Entry {
    const Gate* gate;
    Token declaration;  // has no text for a built-in gate
  };

  bool uses(Library library) const;
  const Gate* make_undeclared(std::string_view name);
  const Gate& add(Gate gate, const Token& place);

  Program& program_;
  const ReadCircuitOptions& options_;
  int version_;
  bool has_quantinuum_ = false;
  std::deque<Gate> gates_;
  std::unordered_map<std::string_view, Entry> by_name_;
  std::unordered_map<std::size_t, const Gate*> built_in_;  // by its position among those of Circuit
};

/// Defines the gates that "ctrl @", "negctrl @", "inv @" and "pow(k) @" make of others, each once, with names such as
/// "ctrl @ rz". Each function throws InputError at its token.
class Modifiers {
 public:
  Modifiers(Gates& gates, std::uint64_t max_steps) : gates_(gates), budget_(max_steps, "modified gate") {}

  /// The gate that acts as `gate` does where each of the new first qubits has its value in `controls`.
  const Gate& controlled(const Gate& gate, const std::vector<bool>& controls, const Token& place);

  const Gate& power(const Gate& gate, double exponent, const Token& place);

 private:
  /// The gate that `modifier` makes of `gate`. The first time, `write(result)` gives its body.
  template <class Write>
  const Gate& modified(const Gate& gate, const std::string& modifier, const Token& place, const Write& write);

  const Gate& inverse(const Gate& gate, const Token& place);
  void write_power(const Gate& gate, double exponent, const Token& place, Gate& result);

  Gates& gates_;
  Budget budget_;
  std::map<std::pair<const Gate*, std::string>, const Gate*> made_;
};

}  // namespace coset::detail::qasm

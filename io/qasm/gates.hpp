#pragma once

#include <coset/io/circuits/program.hpp>
#include <coset/io/noise_model.hpp>
#include <coset/io/qasm/gate.hpp>
#include <coset/io/qasm/lexer.hpp>

#include <cstddef>
#include <deque>
#include <string_view>
#include <unordered_map>

namespace coset::detail::qasm {

/// Throws InputError at `name` unless the counts are those of the gate.
void check_call(const Gate& gate, const Token& name, std::size_t qubits, std::size_t angles);

/// The gates that a file can call: those built into the circuit, and those declared so far. References to them last.
/// Each function throws InputError at its token.
class Gates {
 public:
  /// Definitions are added to `program`. Version 3 has "gphase", and more names for some gates.
  Gates(Program& program, const NoiseModel& noise, int version) : program_(program), noise_(noise), version_(version) {}

  /// Null if there is none.
  const Gate* find(std::string_view name);
  const Gate& get(const Token& name);

  /// Checks that a new gate may have this name.
  void check_name(const Token& name) const;

  /// A gate with a body, which is opaque if one of its steps is.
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

  const Gate* make_built_in(std::string_view name);
  const Gate& add(Gate gate, const Token& place);

  Program& program_;
  const NoiseModel& noise_;
  int version_;
  std::deque<Gate> gates_;
  std::unordered_map<std::string_view, Entry> by_name_;
};

}  // namespace coset::detail::qasm

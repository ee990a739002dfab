#pragma once

#include <coset/io/circuit_file.hpp>
#include <coset/io/circuits/program.hpp>
#include <coset/io/qasm/gate.hpp>
#include <coset/io/qasm/lexer.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>

namespace coset::detail::qasm {

/// Throws InputError at `name` unless the counts are those of the gate.
void check_call(const Gate& gate, const Token& name, std::size_t qubits, std::size_t angles);

/// Who uses a name. Braket's and those of stdgates.inc count in version 3, and Quantinuum's after its include.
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

}  // namespace coset::detail::qasm

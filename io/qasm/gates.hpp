#pragma once

#include <coset/io/noise_model.hpp>
#include <coset/io/qasm/angles.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/program.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

namespace coset::detail::qasm {

bool is_keyword(std::string_view name);

/// What a name stands for in a gate call.
struct Gate {
  enum class Kind : std::uint8_t {
    known,   ///< the circuit knows it by this name
    given,   ///< the same, for an opaque gate whose channel the noise model gives
    delay,   ///< does nothing
    opaque,  ///< has no definition, or uses a gate that has none
  };

  Kind kind = Kind::known;
  GateSignature signature;
  std::string_view undefined = {};  ///< for an opaque or given gate, the name that lacks a definition

  /// Throws InputError at `name` unless the counts are those of the signature.
  void check_call(const Token& name, std::size_t qubits, std::size_t angles) const;
};

/// The gates that a file can call: those built into the circuit, and those declared so far.
class Gates {
 public:
  /// Definitions are added to `program`.
  Gates(Program& program, const NoiseModel& noise) : program_(program), noise_(noise) {}

  /// Reads what follows the word "gate".
  void parse_definition(Lexer& lexer);

  /// Reads what follows the word "opaque". Unless the noise model gives its channel, a built-in gate of the same name
  /// and signature keeps its meaning.
  void parse_opaque(Lexer& lexer);

  std::optional<Gate> find(std::string_view name) const;

  /// Throws InputError if there is no such gate.
  Gate get(const Token& name) const;

 private:
  struct Heading {
    Token name;
    Positions parameters;
    Positions qubits;
  };
  struct Declaration {
    Token name;
    Gate gate;
  };

  Heading parse_heading(Lexer& lexer) const;
  Gate parse_call(Lexer& lexer, const Heading& heading, GateCall& call) const;
  Gate define_as(const Channel& channel, const Heading& heading);

  Program& program_;
  const NoiseModel& noise_;
  std::map<std::string_view, Declaration> declared_;
};

}  // namespace coset::detail::qasm

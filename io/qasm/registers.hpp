#pragma once

#include <coset/io/qasm/lexer.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace coset::detail::qasm {

enum class RegisterKind : std::uint8_t { quantum, classical };

/// What a statement acts on: one element of a register, "q[2]", or each of them in turn, "q".
struct Operand {
  Token name;
  std::size_t register_start = 0;  ///< the number of the register's first element, among all of its kind
  std::size_t register_size = 0;
  bool is_whole = false;
  std::size_t index = 0;

  /// The number of the element that takes part in this turn of a broadcast.
  std::size_t element(std::size_t turn) const { return register_start + (is_whole ? turn : index); }

  /// The same element as the file would write it.
  std::string spelling(std::size_t turn) const;
};

/// How often a statement on these operands is applied. Throws InputError if whole registers differ in size.
std::size_t broadcast_turns(std::span<const Operand> operands);

/// The registers declared so far.
class Registers {
 public:
  /// Reads "NAME[SIZE]" and returns the size.
  std::size_t parse_declaration(Lexer& lexer, RegisterKind kind);

  /// Reads "NAME" or "NAME[INDEX]".
  Operand parse_operand(Lexer& lexer, RegisterKind kind) const;

  static constexpr std::size_t max_qubits = 1'000'000;
  static constexpr std::size_t max_bits = 1'000'000'000;

 private:
  struct Register {
    Token name;
    RegisterKind kind;
    std::size_t start;
    std::size_t size;
  };

  std::map<std::string_view, Register> by_name_;
  std::size_t qubits_ = 0;
  std::size_t bits_ = 0;
};

}  // namespace coset::detail::qasm

#include <coset/io/qasm/registers.hpp>

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/wording.hpp>

#include <limits>

namespace coset::detail::qasm {
namespace {

std::string_view element_noun(RegisterKind kind) { return kind == RegisterKind::quantum ? "qubit" : "bit"; }

struct Subscript {
  Token token;
  std::uint64_t value;  // saturated
};

Subscript parse_subscript(Lexer& lexer) {
  lexer.expect("[");
  const Token token = lexer.peek();
  if (token.kind != Token::Kind::number || digits_length(token.text) != token.text.size()) {
    lexer.fail_expected("a whole number");
  }
  lexer.take();
  lexer.expect("]");
  return {token, parse_whole_number(token.text).value_or(std::numeric_limits<std::uint64_t>::max())};
}

}  // namespace

std::string Operand::spelling(std::size_t turn) const {
  return std::string(name.text) + '[' + std::to_string(element(turn) - register_start) + ']';
}

std::size_t broadcast_turns(std::span<const Operand> operands) {
  const Operand* first = nullptr;
  for (const Operand& operand : operands) {
    if (!operand.is_whole) continue;
    if (first == nullptr) first = &operand;
    if (operand.register_size != first->register_size) {
      operand.name.fail("registers in one statement must have one size, but " + in_quotes(first->name.text) + " has " +
                        with_commas(first->register_size) + " and " + in_quotes(operand.name.text) + " has " +
                        with_commas(operand.register_size));
    }
  }
  return first == nullptr ? 1 : first->register_size;
}

std::size_t Registers::parse_declaration(Lexer& lexer, RegisterKind kind) {
  const Token name = lexer.expect(Token::Kind::name, "the name of a register");
  if (const auto found = by_name_.find(name.text); found != by_name_.end()) {
    name.fail("register " + in_quotes(name.text) + " is already declared at " + found->second.name.place());
  }
  const Subscript size = parse_subscript(lexer);
  std::size_t& total = kind == RegisterKind::quantum ? qubits_ : bits_;
  const std::size_t limit = kind == RegisterKind::quantum ? max_qubits : max_bits;
  if (size.value > limit - total) {
    size.token.fail("register " + in_quotes(name.text) + " takes the circuit past the limit of " +
                    counted(limit, element_noun(kind)));
  }
  by_name_.emplace(name.text, Register{name, kind, total, size.value});
  total += size.value;
  return size.value;
}

Operand Registers::parse_operand(Lexer& lexer, RegisterKind kind) const {
  const Token name = lexer.expect(Token::Kind::name, kind == RegisterKind::quantum ? "a qubit" : "a bit");
  const auto found = by_name_.find(name.text);
  if (found == by_name_.end()) name.fail("register " + in_quotes(name.text) + " is not declared");
  const Register& declared = found->second;
  if (declared.kind != kind) {
    name.fail("register " + in_quotes(name.text) + " holds " + std::string(element_noun(declared.kind)) + "s, but a " +
              std::string(element_noun(kind)) + " is needed here");
  }
  if (!lexer.at("[")) return {name, declared.start, declared.size, true};

  const Subscript index = parse_subscript(lexer);
  if (index.value >= declared.size) {
    index.token.fail("index " + in_quotes(index.token.text) + " is outside register " + in_quotes(name.text) +
                     ", which has " + counted(declared.size, element_noun(kind)) + ", numbered from 0");
  }
  return {name, declared.start, declared.size, false, index.value};
}

}  // namespace coset::detail::qasm

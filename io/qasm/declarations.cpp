// Declarations of registers, variables and gates, and assignments.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/qasm/lexer.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace coset::detail::qasm {

Token Interpreter::read_new_name(std::string_view what) {
  const Token name = lexer_.expect(Token::Kind::name, what);
  if (is_keyword(name.text, version_) || name.text == "pi" || name.text == "π") {
    name.fail(in_quotes(name.text) + " is a reserved word");
  }
  return name;
}

std::size_t Interpreter::read_size(std::string_view noun) {
  lexer_.expect("[");
  const Token start = lexer_.peek();
  const Integer size = read_integer();
  if (size < 0) start.fail(fmt::format("a number of {}s cannot be negative", noun));
  lexer_.expect("]");
  return static_cast<std::size_t>(size);
}

Type Interpreter::read_type(const Token& word) {
  const std::optional<Type::Base> base = type_named(word.text);
  if (!base) {
    const bool is_type = is_keyword(word.text, version_) && word.text != "in" && word.text != "else";
    word.fail(is_type ? in_quotes(word.text) + " is not supported here"
                      : "expected a type, but found " + in_quotes(word.text));
  }
  if (!lexer_.at("[")) return {*base};
  const std::size_t width = read_size("bit");
  if (width == 0) word.fail("a size must be at least 1");
  return {*base, width};
}

void Interpreter::declare_register(const Token& word) {
  Token name;
  if (word.text != "qubit") name = read_new_name("the name of a register");
  Lexer at_size = lexer_;
  at_size.take();
  std::optional<std::size_t> size;
  if (lexer_.at("[") || version_ == 2) size = read_size(word.text == "creg" ? "bit" : "qubit");
  if (word.text == "qubit") name = read_new_name("the name of a register");
  lexer_.expect(";");
  if (word.text != "creg") return declare_qubits(name, size, size ? at_size.peek() : name);
  const Selection bits{name, bits_.add(size.value_or(1), at_size.peek()), size.value_or(1), !size};
  symbols_.declare({name, Symbol::Kind::bits, bits, {}, {}, operations_.conditions()});
}

void Interpreter::declare_qubits(const Token& name, std::optional<std::size_t> size, const Token& size_place) {
  if (has_physical_qubits_) name.fail("a circuit on physical qubits, such as '$0', cannot declare others");
  const Selection qubits{name, program_.circuit.qubits(), size.value_or(1), !size};
  symbols_.declare({name, Symbol::Kind::qubits, qubits});
  if (qubits.size > max_file_qubits - qubits.first) {
    size_place.fail(past_limit("register " + in_quotes(name.text), max_file_qubits, "qubit"));
  }
  program_.circuit.add_qubits(qubits.size);
  qubit_registers_.push_back(qubits);
}

void Interpreter::declare_variable(const Token& word) {
  const bool has_prefix = word.text == "const" || word.text == "input" || word.text == "output";
  const Token type_word = has_prefix ? lexer_.take() : word;
  if (type_word.text == "duration" || type_word.text == "stretch") {
    symbols_.declare({read_new_name("the name of a duration"), Symbol::Kind::duration});
    return skip_statement(lexer_);
  }
  if (!has_prefix && !type_named(word.text)) word.fail("expected a statement, but found " + in_quotes(word.text));
  const Type type = read_type(type_word);
  const Token name = read_new_name("the name of a variable");
  if (word.text == "input") {
    declare_input(type, name);
  } else if (word.text != "const" && !lexer_.at("=")) {
    declare(name, type, {});
  } else {
    lexer_.expect("=");
    if (type.base == Type::Base::bit && word.text != "const" && lexer_.at("measure")) {
      const Token measure = lexer_.take();
      const Selection qubits = read_operand(Symbol::Kind::qubits);
      measure_into(qubits, declare(name, type, {}).elements, measure);
    } else if (Value value = read_value(); word.text == "const") {
      if (value.size() > 0) name.fail("a constant cannot depend on an input, a parameter or a measurement");
      const Value constant = convert(std::move(value), type, name);
      symbols_.declare({name, Symbol::Kind::constant, Selection(), type}).value = constant;
    } else {
      declare(name, type, std::move(value));
    }
  }
  lexer_.expect(";");
}

Symbol& Interpreter::declare(const Token& name, Type type, std::optional<Value> value) {
  Symbol symbol{name, Symbol::Kind::variable, {}, type, {}, operations_.conditions()};
  if (type.base == Type::Base::bit) {
    const std::size_t size = std::max<std::size_t>(type.width, 1);
    symbol.kind = Symbol::Kind::bits;
    symbol.elements = {name, bits_.add(size, name), size, type.width == 0};
    if (value) store(symbol.elements, *value);
  } else if (value) {
    symbol.value = convert(std::move(*value), type, name);
    bits_.keep(*symbol.value);
  }
  return symbols_.declare(std::move(symbol));
}

void Interpreter::store(const Selection& bits, const Value& value) {
  if (bits.size > max_file_qubits) bits.name.fail(above_limit("this assignment", max_file_qubits, "bit"));
  work_.spend(bits.size * (1 + (value.outcomes() != nullptr ? value.size() : 0)), bits.name);
  bits_.write(bits, value);
}

void Interpreter::declare_input(Type type, const Token& name) {
  const std::string text(name.text);
  const auto given = options_.parameters.find(text);
  if (given == options_.parameters.end()) {
    name.fail("the input " + in_quotes(text) + " has no value; give it one with " + spelling.input(text));
  }
  const double number = given->second;
  if (!std::isfinite(number)) name.fail(fmt::format("the value of the input {} must be finite", in_quotes(text)));
  if (!type.is_real() && (number != std::trunc(number) || std::abs(number) >= 0x1p53 ||
                          convert({number}, type, name).to_real(name) != number)) {
    name.fail(fmt::format("the value of the input {} must be a whole number that fits its type", in_quotes(text)));
  }
  Symbol& symbol = declare(name, type, Value{number});
  if (type.is_real() && !type.is_coarse()) symbol.value = {Formula{program_.circuit.add_parameter(text, number)}};
  program_.inputs.insert(text);
}

void Interpreter::declare_alias() {
  const Token name = read_new_name("the name of an alias");
  lexer_.expect("=");
  const Symbol* first = symbols_.find(lexer_.peek().text);
  const bool is_bits = first != nullptr && first->kind == Symbol::Kind::bits;
  Symbol alias{name, is_bits ? Symbol::Kind::bits : Symbol::Kind::qubits};
  alias.conditions = is_bits ? first->conditions : 0;
  alias.elements = read_operand(alias.kind);
  while (lexer_.accept("++")) {
    const Selection more = read_operand(alias.kind);
    const std::size_t size = alias.elements.size + more.size;
    if (size > max_file_qubits) name.fail(above_limit("this alias", max_file_qubits, "element"));
    work_.spend(size, name);
    std::vector<std::size_t> all;
    for (const Selection& part : {alias.elements, more}) {
      for (std::size_t i = 0; i < part.size; ++i) all.push_back(part[i]);
    }
    alias.elements = Selection::of_list(name, std::move(all));
  }
  lexer_.expect(";");
  symbols_.declare(std::move(alias));
}

void Interpreter::run_assignment(Symbol& symbol, const Token& name) {
  if (symbol.kind == Symbol::Kind::duration) return skip_statement(lexer_);
  const bool is_bits = symbol.kind == Symbol::Kind::bits;
  if ((!is_bits && symbol.kind != Symbol::Kind::variable) ||
      (open_gate_ && symbols_.find_local(name.text) == nullptr)) {
    name.fail(in_quotes(name.text) + " cannot be assigned to");
  }
  const bool is_part = !is_bits && lexer_.at("[");
  Selection target = is_bits ? symbol.elements : (is_part ? digits_of(symbol, name) : Selection{});
  target.name = name;
  target = read_subscripts(target, "bit");
  const Token sign = lexer_.take();
  const bool is_ibm_measurement = lexer_.at("measure_2") && symbols_.find("measure_2") == nullptr;
  if (is_bits && sign.text == "=" && (lexer_.at("measure") || is_ibm_measurement)) {
    const Token measure = lexer_.take();
    measure_into(read_operand(Symbol::Kind::qubits), target, measure);
    return lexer_.expect(";");
  }
  const bool is_conditional = symbol.conditions != operations_.conditions();
  if (is_conditional && operations_.cases() == 0) return skip_statement(lexer_);
  if (is_conditional && symbol.type.is_real()) {
    name.fail("an assignment to a real number under a condition on a measurement is not supported");
  }

  const std::optional<Operator> operation = operator_named(sign.text.substr(0, sign.text.size() - 1));
  if (sign.text != "=" && (!sign.text.ends_with('=') || !operation || *operation >= Operator::equal)) {
    sign.fail("expected '=', but found " + in_quotes(sign.text));
  }
  Value value = read_value();
  lexer_.expect(";");
  const auto old_value = [&] {
    const Value whole = is_bits ? bits_.read(target) : value_of(symbol, name);
    return is_part ? read_digits(whole, target) : whole;
  };
  // What is added under a condition is kept apart from the sum, which may be too wide for a table.
  const bool is_increment = operation == Operator::add;
  if (is_conditional && is_increment) value = where_reached({}, value, sign);
  if (operation) value = combine(*operation, old_value(), value, sign);
  if (is_conditional && !is_increment) {
    const Type type = is_bits || is_part ? Type{Type::Base::bit, target.size} : symbol.type;
    value = where_reached(is_bits || symbol.value ? old_value() : Value{}, convert(std::move(value), type, name), sign);
  }
  if (is_bits) return store(target, value);
  if (is_part) value = with_digits(value_of(symbol, name), target, value);
  symbol.value = convert(std::move(value), symbol.type, name);
  bits_.keep(*symbol.value);
}

// The result is `value` for the outcomes with which the program comes here, and `old` for the others.
Value Interpreter::where_reached(const Value& old, const Value& value, const Token& place) {
  const Value change = combine(Operator::bit_xor, old, value, place);
  return combine(Operator::bit_xor, old, combine(Operator::multiply, change, operations_.is_reached(place), place),
                 place);
}

std::size_t Interpreter::declare_gate_names(Symbol::Kind kind) {
  std::size_t count = 0;
  do {
    const Token name = read_new_name(kind == Symbol::Kind::qubits ? "the name of a qubit" : "the name of a parameter");
    if (symbols_.find_local(name.text) != nullptr) {
      name.fail("the gate already has a parameter or qubit named " + in_quotes(name.text));
    }
    Symbol& symbol = symbols_.declare({name, kind, {name, count}, {Type::Base::real}});
    symbol.value = {Formula{Expression::parameter(count)}};
    ++count;
  } while (lexer_.accept(",") && lexer_.peek().kind == Token::Kind::name);
  return count;
}

// The body runs once, here, with formulas for its parameters.
void Interpreter::define_gate(const Token& word) {
  const Token name = lexer_.expect(Token::Kind::name, "the name of a gate");
  gates_.check_name(name);
  const Symbols::Scope scope(symbols_, true);
  GateSignature signature;
  if (lexer_.accept("(") && !lexer_.accept(")")) {
    signature.angles = declare_gate_names(Symbol::Kind::constant);
    lexer_.expect(")");
  }
  if (lexer_.at("_gate_q_0")) program_.has_numbered_copies = true;
  if (!lexer_.at("{")) signature.qubits = declare_gate_names(Symbol::Kind::qubits);
  if (word.text == "opaque") {
    lexer_.expect(";");
    const bool is_given = options_.noise.opaque_gates.contains(std::string(name.text));
    const Gate* controlled =
        is_given || !name.text.starts_with("mc") ? nullptr : find_controlled_gate(name, signature.qubits);
    if (controlled == nullptr || controlled->signature != signature) gates_.declare_opaque(name, signature);
    return;
  }
  open_gate_ = {name};
  run_block();
  gates_.define(name, signature, std::move(open_gate_->body));
  open_gate_.reset();
}

}  // namespace coset::detail::qasm

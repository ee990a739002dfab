// Classical expressions.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace coset::detail::qasm {
namespace {

using Unary = Expression::Unary;

constexpr int or_level = 1;
constexpr int and_level = 2;

/// How tightly a sign between two values binds, or 0 if it is none. A power binds tighter than a sign before a value,
/// and is read with those.
int level_of(std::string_view sign, int version) {
  if (sign == ")" || sign == "]" || sign == ",") return 0;
  if (sign == "+" || sign == "-") return 9;
  if (sign == "*" || sign == "/") return 10;
  if (version == 2) return 0;
  if (sign == "||" || sign == "&&") return sign == "||" ? or_level : and_level;
  if (sign == "|") return 3;
  if (sign == "^") return 4;
  if (sign == "&") return 5;
  if (sign == "==" || sign == "!=") return 6;
  if (is_among(sign, {"<", "<=", ">", ">="})) return 7;
  if (sign == "<<" || sign == ">>") return 8;
  return sign == "%" ? 10 : 0;
}

std::optional<Unary> function_named(std::string_view name, int version) {
  constexpr std::array<std::pair<std::string_view, Unary>, 11> functions = {{
      {"sin", Unary::sin},
      {"cos", Unary::cos},
      {"tan", Unary::tan},
      {"asin", Unary::asin},
      {"acos", Unary::acos},
      {"atan", Unary::atan},
      {"exp", Unary::exp},
      {"ln", Unary::ln},
      {"sqrt", Unary::sqrt},
      {"abs", Unary::abs},
      {"sign", Unary::sign},
  }};
  for (const auto& [known, function] : functions) {
    if (name == known) return function;
  }
  if (version == 2) return {};
  if (name == "arcsin" || name == "arccos" || name == "arctan")
    return function_named('a' + std::string(name.substr(3)), 2);
  if (name == "log") return Unary::ln;
  return name == "Abs" ? std::optional(Unary::abs) : std::nullopt;
}

std::optional<Value> constant_named(std::string_view name, int version) {
  if (name == "pi" || name == "π") return Value{std::numbers::pi};
  if (version == 2) return {};
  if (name == "tau" || name == "τ") return Value{2 * std::numbers::pi};
  if (name == "euler" || name == "ℇ") return Value{std::numbers::e};
  if (name == "true" || name == "false") return Value{Integer{name == "true"}, 1};
  return {};
}

/// The value of a string such as "0110", whose last bit is bit 0.
Value bit_string_in(const Token& token) {
  Value value;
  for (const char digit : token.unquoted()) {
    if (digit == '_') continue;
    if (digit != '0' && digit != '1') token.fail("a string of bits holds only 0 and 1");
    const Value doubled = calculate(Operator::multiply, value, {Integer{2}}, token);
    value.content = calculate(Operator::add, doubled, {Integer{digit - '0'}}, token).content;
    ++value.width;
  }
  return value;
}

}  // namespace

Value Interpreter::combine(Operator operation, Value left, const Value& right, const Token& place) {
  Value result = calculate(operation, std::move(left), right, place);
  work_.spend(result.outcomes() != nullptr ? result.size() : right.size(), place);
  return result;
}

// Reads operators of the level `loosest` and above.
Value Interpreter::read_value(int loosest) {
  Value left = read_signed();
  while (lexer_.peek().kind == Token::Kind::symbol) {
    const int level = level_of(lexer_.peek().text, version_);
    if (level == 0 || level < loosest) break;
    const Token sign = lexer_.take();
    if (level > and_level) {
      left = combine(operator_named(sign.text).value(), std::move(left), read_value(level + 1), sign);
      continue;
    }
    left = convert(std::move(left), {Type::Base::boolean}, sign);
    if (left.integer() != nullptr && (*left.integer() == 1) == (level == or_level)) {
      skip_operand(lexer_, level == and_level);
      continue;
    }
    const Value right = convert(read_value(level + 1), {Type::Base::boolean}, sign);
    left = combine(level == or_level ? Operator::bit_or : Operator::bit_and, std::move(left), right, sign);
  }
  return left;
}

Integer Interpreter::read_integer() {
  const Token start = lexer_.peek();
  if (version_ > 2) return read_value().to_integer(start);
  if (start.kind != Token::Kind::number || digits_length(start.text) != start.text.size()) {
    lexer_.fail_expected("a whole number");
  }
  constexpr std::uint64_t most = std::numeric_limits<Integer>::max();
  return static_cast<Integer>(std::min(parse_whole_number(lexer_.take().text).value_or(most), most));
}

// -a**b is -(a**b), and a**b**c is a**(b**c).
Value Interpreter::read_signed() {
  const auto level = one_level_deeper();
  const Token sign = lexer_.peek();
  if (sign.kind == Token::Kind::symbol) {
    if (lexer_.accept("-")) return calculate(Unary::negate, read_signed(), sign);
    if (lexer_.accept("+")) return read_signed();
    if (version_ > 2 && lexer_.accept("!")) return combine(Operator::equal, read_signed(), {}, sign);
    if (version_ > 2 && lexer_.accept("~")) {
      const Value value = read_signed();
      const Value ones =
          value.width == 0 ? Value{Integer{-1}} : convert({Integer{-1}}, {Type::Base::bit, value.width}, sign);
      return combine(Operator::bit_xor, value, ones, sign);
    }
  }
  Value base = read_primary();
  if (!lexer_.at("**") && (version_ > 2 || !lexer_.at("^"))) return base;
  const Token power = lexer_.take();
  return combine(Operator::power, std::move(base), read_signed(), power);
}

Value Interpreter::read_primary() {
  if (lexer_.peek().kind == Token::Kind::number) return number_in(lexer_.take(), version_ > 2);
  if (lexer_.peek().kind == Token::Kind::string && version_ > 2) return bit_string_in(lexer_.take());
  if (lexer_.accept("(")) {
    Value inner = read_value();
    lexer_.expect(")");
    return inner;
  }
  const Token name = lexer_.expect(Token::Kind::name, version_ == 2 ? "an angle" : "a value");
  const Symbol* symbol = version_ == 2 ? symbols_.find_local(name.text) : symbols_.find(name.text);
  if (symbol != nullptr && (version_ > 2 || symbol->kind == Symbol::Kind::constant)) return read_symbol(*symbol, name);
  if (std::optional<Value> constant = constant_named(name.text, version_)) return std::move(*constant);
  if (version_ > 2 && name.text == "measure") {
    check_placement(name);
    return bits_.read(measure_into_new_bits(read_operand(Symbol::Kind::qubits), name));
  }
  if (lexer_.at("(") || (version_ > 2 && type_named(name.text))) return read_function(name);
  if (names_non_finite(name.text)) name.fail("an angle must be finite, but this one is " + in_quotes(name.text));
  name.fail(version_ == 2 ? "unknown parameter " + in_quotes(name.text) : in_quotes(name.text) + " is not declared");
}

Value Interpreter::read_symbol(const Symbol& symbol, const Token& name) {
  if (open_gate_ && symbol.kind != Symbol::Kind::constant && symbols_.find_local(name.text) == nullptr) {
    name.fail(fmt::format("a gate sees only constants, and {} is none; pass it as a parameter", in_quotes(name.text)));
  }
  if (symbol.kind == Symbol::Kind::bits) {
    has_read_bits_ = true;
    Selection bits = symbol.elements;
    bits.name = name;
    bits = read_subscripts(std::move(bits), "bit");
    Value value = bits_.read(bits);
    work_.spend(bits.size + value.size(), name);
    return value;
  }
  Value value = value_of(symbol, name);
  if (!lexer_.at("[")) return value;
  return read_digits(value, read_subscripts(digits_of(symbol, name), "bit"));
}

Value Interpreter::value_of(const Symbol& symbol, const Token& name) {
  if (symbol.kind == Symbol::Kind::qubits)
    name.fail(in_quotes(name.text) + " holds qubits, but a number is needed here");
  if (symbol.kind == Symbol::Kind::duration) name.fail("a duration is supported only in 'delay' and 'box'");
  if (!symbol.value) name.fail(in_quotes(name.text) + " has not been given a value");
  work_.spend(symbol.value->size(), name);
  return *symbol.value;
}

// The positions of the bits of a whole number.
Selection Interpreter::digits_of(const Symbol& symbol, const Token& name) {
  if (symbol.type.is_real()) name.fail("an index into a real number or an angle is not supported");
  return {name, 0, symbol.type.width == 0 ? integer_bits + 1 : bounded_width(symbol.type.width), false};
}

Value Interpreter::read_digits(const Value& number, const Selection& digits) {
  const Token& place = digits.name;
  Value value;
  for (std::size_t i = digits.size; i-- > 0;) {
    const Value shifted = combine(Operator::shift_right, number, {static_cast<Integer>(digits[i])}, place);
    value = combine(Operator::add, combine(Operator::add, value, value, place),
                    combine(Operator::bit_and, shifted, {Integer{1}}, place), place);
  }
  value.width = static_cast<unsigned>(digits.size);
  return value;
}

Value Interpreter::with_digits(Value number, const Selection& digits, const Value& value) {
  const Token& place = digits.name;
  for (std::size_t i = 0; i < digits.size; ++i) {
    const Value change = combine(Operator::bit_xor, read_digits(number, {place, digits[i]}),
                                 read_digits(value, {place, std::min<std::size_t>(i, integer_bits)}), place);
    const Value position{static_cast<Integer>(std::uint64_t{1} << digits[i])};
    number = combine(Operator::bit_xor, std::move(number), combine(Operator::multiply, change, position, place), place);
  }
  return number;
}

// Reads what follows the name of a function, a cast or a subroutine.
Value Interpreter::read_function(const Token& name) {
  if (const auto subroutine = subroutines_.find(name.text); subroutine != subroutines_.end()) {
    std::optional<Value> result = call_subroutine(subroutine->second, name);
    if (!result) name.fail(in_quotes(name.text) + " returns no value");
    return std::move(*result);
  }
  const auto is = [&](std::string_view known) { return version_ > 2 && name.text == known; };
  const std::optional<Unary> function = function_named(name.text, version_);
  const std::optional<Type> type =
      version_ > 2 && type_named(name.text) ? std::optional(read_type(name)) : std::nullopt;
  if (is("rotl") || is("rotr") || is("sizeof") || is("durationof") || is("real") || is("imag")) {
    name.fail(in_quotes(name.text) + " is not supported");
  }
  const bool rounds = is("floor") || is("ceiling");
  // Qiskit writes the complex conjugate of a parameter, which is real.
  if (!function && !type && !rounds && !is("popcount") && !is("mod") && !is("pow") && !is("conj") && !is("conjugate")) {
    name.fail("unknown function " + in_quotes(name.text));
  }
  lexer_.expect("(");
  Value value = read_value();
  if (is("mod") || is("pow")) {
    lexer_.expect(",");
    value = combine(is("mod") ? Operator::remainder : Operator::power, std::move(value), read_value(), name);
  }
  lexer_.expect(")");
  if (function) return calculate(*function, std::move(value), name);
  if (type) return convert(std::move(value), *type, name);
  if (is("popcount")) return count_ones(value, name);
  if (!rounds) return value;
  const auto rounded = [&](double number) { return is("floor") ? std::floor(number) : std::ceil(number); };
  // The two readings of a division may agree here.
  if (value.lost_fraction && rounded(value.lost_fraction->real_value) == static_cast<double>(*value.integer())) {
    value.lost_fraction.reset();
  }
  return {rounded(value.to_real(name))};
}

}  // namespace coset::detail::qasm

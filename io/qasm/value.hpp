// The classical values of a program, and the arithmetic on them. Each function throws InputError at its token.
#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/simulation/expression.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

namespace coset::detail::qasm {

using Integer = std::int64_t;

/// A real number that depends on parameters.
struct Formula {
  Expression expression;
  std::size_t size = 1;  ///< its numbers, parameters and operators
};

/// A whole number that depends on measurements.
struct Outcomes {
  std::vector<std::size_t> bits;  ///< of the circuit, in rising order
  std::vector<Integer> values;    ///< bit i of an index is the value of `bits[i]`
};

struct Value {
  std::variant<Integer, double, Formula, std::shared_ptr<const Outcomes>> content = Integer{0};
  unsigned width = 0;  ///< if it is a string of bits, as a `bit`, a `bool` or a `uint` with a size is

  /// That of one bit of the circuit.
  static Value of_bit(std::size_t bit);

  const Integer* integer() const { return std::get_if<Integer>(&content); }
  const Formula* formula() const { return std::get_if<Formula>(&content); }
  const Outcomes* outcomes() const;

  /// How much work it is to copy it or to calculate with it.
  std::size_t size() const;

  /// For a value that must be known as the file is read.
  Integer to_integer(const Token& place) const;
  double to_real(const Token& place) const;

  /// For one that may depend on parameters.
  Formula to_formula(const Token& place) &&;
};

struct Type {
  enum class Base : std::uint8_t { integer, unsigned_integer, real, angle, boolean, bit };

  Base base = Base::integer;
  std::size_t width = 0;  ///< 0 if none is given

  bool is_real() const { return base == Base::real || base == Base::angle; }
};

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  power,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  unequal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
};

/// Nothing if `text` is no such word or sign.
std::optional<Type::Base> type_named(std::string_view text);
std::optional<Operator> operator_named(std::string_view text);

/// The most bits of a whole number that is not negative.
inline constexpr unsigned integer_bits = 63;

Value calculate(Operator operation, Value left, const Value& right, const Token& place);
Value calculate(Expression::Unary function, Value argument, const Token& place);

/// The number of ones among its bits.
Value count_ones(const Value& value, const Token& place);

/// A real number loses its fraction, a whole one wraps around at its width, and an angle at 2 pi.
Value convert(Value value, Type type, const Token& place);

/// The value of a number's token: a real one, unless `may_be_whole`.
Value number_in(const Token& token, bool may_be_whole);

}  // namespace coset::detail::qasm

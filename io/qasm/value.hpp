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

/// The exclusive or of one or more bits of the circuit, which are in rising order.
using Parity = std::vector<std::size_t>;

/// A whole number that depends on measurements, as a table with a value for each outcome.
///
/// Bits that matter only through their exclusive or share a column of the table, so a parity of any length has two
/// values.
struct Outcomes {
  std::vector<Parity> parities;  ///< in rising order
  std::vector<Integer> values;   ///< bit i of an index is the value of `parities[i]`
};

/// A real number that depends on parameters.
struct Formula {
  Expression expression;
  std::size_t size = 1;  ///< its numbers, parameters and operators
};

struct Value;

/// A sum of more measured bits than a table can hold. Only its parity can be asked for.
struct WideSum {
  std::shared_ptr<const Value> lowest_bit;
};

/// A string of more bits than a table or an Integer can hold, the lowest first. It takes only what goes bit by bit.
using Digits = std::shared_ptr<const std::vector<Value>>;

/// A division of whole numbers that left a remainder. Tools differ on whether that is kept.
struct LostFraction {
  Token sign;
  double real_value;  ///< of the whole expression, had it been kept
};

struct Value {
  std::variant<Integer, double, Formula, std::shared_ptr<const Outcomes>, WideSum, Digits> content = Integer{0};
  unsigned width = 0;       ///< if it is a string of bits, as a `bit`, a `bool` or a `uint` with a size is
  unsigned angle_bits = 0;  ///< if it is an `angle` with a size
  std::optional<LostFraction> lost_fraction = {};
  std::optional<Token> overflow = {};  ///< where a whole number outgrew 64 bits, and went on as a real one

  static Value of_parity(Parity bits);

  /// The number that has these bits, the lowest first.
  static Value of_digits(std::vector<Value> digits, const Token& place);
  Value digit(std::size_t position, const Token& place) const;

  const Integer* integer() const { return std::get_if<Integer>(&content); }
  const Formula* formula() const { return std::get_if<Formula>(&content); }
  const Outcomes* outcomes() const;

  /// The bits of the circuit that it depends on. They may repeat.
  std::vector<std::size_t> bits() const;

  /// How much work it is to copy it or to calculate with it.
  std::size_t size() const;

  /// These throw unless the value is known as the file is read.
  Integer to_integer(const Token& place) const;
  double to_real(const Token& place) const;
  bool is_true(const Token& place) const;

  /// Throws if it is a whole number that was rounded to fit, and is still too large for its last digits to be right.
  void fail_if_rounded() const;

  /// This also takes a value that depends on parameters.
  Formula to_formula(const Token& place) &&;
};

struct Type {
  enum class Base : std::uint8_t { integer, unsigned_integer, real, angle, boolean, bit };

  Base base = Base::integer;
  std::size_t width = 0;  ///< 0 if none is given

  bool is_real() const { return base == Base::real || base == Base::angle; }

  /// Whether it is an angle of too few bits to stand for a real parameter.
  bool is_coarse() const { return base == Base::angle && width > 0 && width < 32; }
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

/// These return nothing if `text` is no such word or sign.
std::optional<Type::Base> type_named(std::string_view text);
std::optional<Operator> operator_named(std::string_view text);

/// The most bits of a whole number that is not negative.
inline constexpr unsigned integer_bits = 63;

/// Value::width for a string of this many bits. All that are wider than an Integer count as equally wide.
inline unsigned bounded_width(std::size_t bits) {
  return bits > integer_bits ? integer_bits + 1 : static_cast<unsigned>(bits);
}

Value calculate(Operator operation, Value left, const Value& right, const Token& place);
Value calculate(Expression::Unary function, Value argument, const Token& place);

/// The number of ones among its bits.
Value count_ones(const Value& value, const Token& place);

/// Casts a value. A real number loses its fraction, a whole one wraps around at its width, and an angle at 2 pi.
Value convert(Value value, Type type, const Token& place);

/// The value of a number's token: a real one, unless `may_be_whole`.
Value number_in(const Token& token, bool may_be_whole);

}  // namespace coset::detail::qasm

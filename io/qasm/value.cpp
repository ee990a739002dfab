#include <coset/io/qasm/value.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/simulation/circuit.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>
#include <string>
#include <utility>

namespace coset::detail::qasm {
namespace {

constexpr std::size_t max_formula_size = 1'000'000;

bool is_whole(const Value& value) { return value.integer() != nullptr || value.outcomes() != nullptr; }

Integer low_bits(Integer number, std::size_t width) {
  if (width == 0 || width > integer_bits) return number;
  return static_cast<Integer>(static_cast<std::uint64_t>(number) & ((std::uint64_t{1} << width) - 1));
}

/// The value of `whole` where `bits`, which include its own, have the values in `index`.
Integer value_at(const Value& whole, const std::vector<std::size_t>& bits, std::size_t index) {
  const Outcomes* outcomes = whole.outcomes();
  if (outcomes == nullptr) return *whole.integer();
  std::size_t own = 0;
  for (std::size_t i = 0, found = 0; found < outcomes->bits.size(); ++i) {
    if (bits[i] == outcomes->bits[found]) own |= (index >> i & 1U) << found++;
  }
  return outcomes->values[own];
}

/// `function` of two whole numbers, for each outcome of the measurements that they depend on.
template <class Function>
Value for_each_outcome(const Value& left, const Value& right, const Token& place, const Function& function) {
  if (left.integer() != nullptr && right.integer() != nullptr) return {function(*left.integer(), *right.integer())};
  const Outcomes none;
  Outcomes all;
  std::ranges::set_union((left.outcomes() != nullptr ? *left.outcomes() : none).bits,
                         (right.outcomes() != nullptr ? *right.outcomes() : none).bits, std::back_inserter(all.bits));
  if (all.bits.size() > Circuit::max_condition_bits) {
    place.fail("this value is above the limit of " + counted(Circuit::max_condition_bits, "measured bit"));
  }
  all.values.resize(std::size_t{1} << all.bits.size());
  for (std::size_t index = 0; index < all.values.size(); ++index) {
    all.values[index] = function(value_at(left, all.bits, index), value_at(right, all.bits, index));
  }
  if (std::ranges::count(all.values, all.values[0]) == std::ssize(all.values)) return {all.values[0]};
  return {std::make_shared<const Outcomes>(std::move(all))};
}

[[noreturn]] void fail_overflow(const Token& place) { place.fail("this whole number does not fit in 64 bits"); }

Integer whole_power(Integer base, Integer exponent, const Token& place) {
  if (exponent < 0) place.fail("a whole number has no whole power below 0");
  Integer result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) fail_overflow(place);
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) fail_overflow(place);
  }
  return result;
}

template <class Number>
Integer compare(Operator operation, Number left, Number right) {
  using enum Operator;
  if (operation == equal || operation == unequal) return (left == right) == (operation == equal);
  if (operation == less || operation == greater_or_equal) return (left < right) == (operation == less);
  return (left > right) == (operation == greater);
}

Integer whole_result(Operator operation, Integer left, Integer right, unsigned width, const Token& place) {
  using enum Operator;
  Integer result = 0;
  bool overflows = false;
  switch (operation) {
    case add:
      overflows = __builtin_add_overflow(left, right, &result);
      break;
    case subtract:
      overflows = __builtin_sub_overflow(left, right, &result);
      break;
    case multiply:
      overflows = __builtin_mul_overflow(left, right, &result);
      break;
    case divide:
    case remainder:
      if (right == 0) place.fail("this divides by 0");
      if (right == -1 && left == std::numeric_limits<Integer>::min()) fail_overflow(place);
      return operation == divide ? left / right : left % right;
    case power:
      return whole_power(left, right, place);
    case shift_left:
    case shift_right:
      if (right < 0 || right > integer_bits) place.fail("a shift must be by 0 to " + counted(integer_bits, "bit"));
      if (operation == shift_right) return left >> right;
      result = low_bits(left << right, width);
      overflows = (width == 0 || width > integer_bits) && result >> right != left;
      break;
    case bit_and:
      return left & right;
    case bit_or:
      return left | right;
    case bit_xor:
      return left ^ right;
    default:
      return compare(operation, left, right);
  }
  if (overflows) fail_overflow(place);
  return result;
}

Value real_result(Operator operation, double left, double right, const Token& place) {
  using enum Operator;
  switch (operation) {
    case add:
      return {left + right};
    case subtract:
      return {left - right};
    case multiply:
      return {left * right};
    case divide:
      return {left / right};
    case power:
      return {std::pow(left, right)};
    case remainder:
      return {std::fmod(left, right)};
    default:
      if (operation >= equal) return {compare(operation, left, right), 1};
      place.fail(in_quotes(place.text) + " needs whole numbers" + (operation == bit_xor ? "; a power is '**'" : ""));
  }
}

Integer wrapped(Integer number, Type type, const Token& place) {
  if (type.base == Type::Base::boolean) return number != 0 ? 1 : 0;
  const Integer low = low_bits(number, type.width);
  if (type.base != Type::Base::integer) {
    if (low < 0) fail_overflow(place);
    return low;
  }
  const bool is_negative = type.width > 0 && type.width <= integer_bits && low >> (type.width - 1) == 1;
  return is_negative ? low - low_bits(-1, type.width) - 1 : low;
}

double wrapped_angle(double angle, std::size_t width) {
  constexpr double turn = 2 * std::numbers::pi;
  double turns = angle / turn - std::floor(angle / turn);
  if (width == 0 || width >= std::numeric_limits<double>::digits)
    return angle >= 0 && angle < turn ? angle : turns * turn;
  turns = std::ldexp(std::nearbyint(std::ldexp(turns, static_cast<int>(width))), -static_cast<int>(width));
  return turns == 1 ? 0 : turns * turn;
}

}  // namespace

std::optional<Type::Base> type_named(std::string_view text) {
  constexpr std::array<std::string_view, 6> names = {"int", "uint", "float", "angle", "bool", "bit"};
  const auto* found = std::ranges::find(names, text);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Type::Base>(found - names.begin()));
}

std::optional<Operator> operator_named(std::string_view text) {
  constexpr std::array<std::string_view, 17> signs = {"+", "-", "*",  "/",  "**", "%",  "<<", ">>", "&",
                                                      "|", "^", "==", "!=", "<",  "<=", ">",  ">="};
  const auto* found = std::ranges::find(signs, text);
  return found == signs.end() ? std::nullopt : std::optional(static_cast<Operator>(found - signs.begin()));
}

Value Value::of_bit(std::size_t bit) { return {std::make_shared<const Outcomes>(Outcomes{{bit}, {0, 1}}), 1}; }

const Outcomes* Value::outcomes() const {
  const auto* shared = std::get_if<std::shared_ptr<const Outcomes>>(&content);
  return shared == nullptr ? nullptr : shared->get();
}

std::size_t Value::size() const {
  if (formula() != nullptr) return formula()->size;
  return outcomes() != nullptr ? outcomes()->values.size() : 0;
}

Integer Value::to_integer(const Token& place) const {
  if (integer() != nullptr) return *integer();
  const double real = to_real(place);
  if (real != std::trunc(real)) place.fail("a whole number is needed here");
  if (std::abs(real) >= 0x1p63) fail_overflow(place);
  return static_cast<Integer>(real);
}

double Value::to_real(const Token& place) const {
  if (const double* real = std::get_if<double>(&content)) return *real;
  if (integer() != nullptr) return static_cast<double>(*integer());
  place.fail(formula() != nullptr
                 ? "a value that depends on a real input or on a gate's parameter is not supported here"
                 : "a value that depends on a measurement is not supported here; use 'if'");
}

Formula Value::to_formula(const Token& place) && {
  if (Formula* own = std::get_if<Formula>(&content)) return std::move(*own);
  return {to_real(place)};
}

Value calculate(Operator operation, Value left, const Value& right, const Token& place) {
  if (operation <= Operator::power && (left.formula() != nullptr || right.formula() != nullptr)) {
    using Binary = Expression::Binary;
    constexpr Binary functions[] = {Binary::add, Binary::subtract, Binary::multiply, Binary::divide, Binary::power};
    Formula first = std::move(left).to_formula(place);
    const Formula second = Value(right).to_formula(place);
    const std::size_t size = first.size + second.size + 1;
    if (size > max_formula_size) place.fail("this angle is above the limit of " + counted(max_formula_size, "part"));
    return {Formula{{functions[static_cast<int>(operation)], std::move(first.expression), second.expression}, size}};
  }
  const bool has_fraction = operation == Operator::power && right.integer() != nullptr && *right.integer() < 0;
  if (!is_whole(left) || !is_whole(right) || has_fraction) {
    return real_result(operation, left.to_real(place), right.to_real(place), place);
  }
  Value result = for_each_outcome(left, right, place, [&](Integer first, Integer second) {
    return whole_result(operation, first, second, left.width, place);
  });
  if (operation >= Operator::equal) {
    result.width = 1;
  } else if (operation >= Operator::bit_and) {
    result.width = left.width == 0 || right.width == 0 ? 0 : std::max(left.width, right.width);
  } else if (operation >= Operator::shift_left) {
    result.width = left.width;
  }
  return result;
}

Value calculate(Expression::Unary function, Value argument, const Token& place) {
  if (function == Expression::Unary::negate) {
    if (is_whole(argument)) return calculate(Operator::subtract, {}, argument, place);
    if (argument.formula() == nullptr) return {-argument.to_real(place)};
  }
  Formula inner = std::move(argument).to_formula(place);
  Expression outer(function, std::move(inner.expression));
  if (outer.parameters() == 0) return {outer.evaluate()};
  return {Formula{std::move(outer), inner.size + 1}};
}

Value count_ones(const Value& value, const Token& place) {
  return for_each_outcome(
      is_whole(value) ? value : Value{value.to_integer(place)}, {}, place,
      [](Integer number, Integer) -> Integer { return std::popcount(static_cast<std::uint64_t>(number)); });
}

Value convert(Value value, Type type, const Token& place) {
  using enum Type::Base;
  if (type.is_real()) {
    if (value.formula() != nullptr) return value;
    if (type.base == real) return {value.to_real(place)};
    if (value.width > 0) place.fail("a cast from bits to an angle is not supported");
    return {wrapped_angle(value.to_real(place), type.width)};
  }
  if (type.base == bit && type.width == 0) type.width = 1;
  if (!is_whole(value)) {
    const double number = value.to_real(place);
    value = {type.base == boolean ? Integer{number != 0} : Value{std::trunc(number)}.to_integer(place)};
  }
  Value result =
      for_each_outcome(value, {}, place, [&](Integer number, Integer) { return wrapped(number, type, place); });
  if (type.base != integer)
    result.width = type.base == boolean ? 1 : std::min<std::size_t>(type.width, integer_bits + 1);
  return result;
}

Value number_in(const Token& token, bool may_be_whole) {
  std::string_view digits = token.text;
  std::string without_underscores;
  if (digits.find('_') != std::string_view::npos) {
    std::ranges::remove_copy(digits, std::back_inserter(without_underscores), '_');
    digits = without_underscores;
  }
  const char mark = digits.size() > 2 && digits[0] == '0' ? to_lower(digits[1]) : '0';
  const int base = mark == 'x' ? 16 : (mark == 'o' ? 8 : (mark == 'b' ? 2 : 10));
  if (may_be_whole) {
    Integer number = 0;
    const char* const last = digits.data() + digits.size();
    const auto [end, error] = std::from_chars(digits.data() + (base == 10 ? 0 : 2), last, number, base);
    if (error == std::errc{} && end == last) return {number};
  }
  const std::optional<double> real = parse_decimal(digits);
  if (!real) token.fail("the number " + in_quotes(token.text) + (base == 10 ? " is too large" : " cannot be read"));
  return {*real};
}

}  // namespace coset::detail::qasm

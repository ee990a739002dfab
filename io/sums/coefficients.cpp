#include <coset/core/wording.hpp>
#include <coset/io/sums/terms.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

namespace coset::detail::sums {
namespace {

/// The length of the unsigned number that `text` starts with. It may have Fortran's exponent, as in "1.5D-3".
std::size_t number_length(std::string_view text, Comma comma) {
  std::size_t length = decimal_length(text);
  const auto at = [&](std::size_t ahead) { return length + ahead < text.size() ? text[length + ahead] : ' '; };
  if (length == 0) return 0;
  if (comma == Comma::decimal_point && at(0) == ',' && is_digit(at(1))) {
    length += 1 + decimal_length(text.substr(length + 1));
  }
  const std::size_t mark = at(1) == '+' || at(1) == '-' ? 2 : 1;
  if (to_lower(at(0)) == 'd' && is_digit(at(mark))) length += mark + digits_length(text.substr(length + mark));
  return length;
}

double value_of(const Scanner& text, std::string_view digits) {
  if (const std::optional<double> value = parse_decimal(digits)) return *value;
  std::string plain(digits);
  std::ranges::replace(plain, ',', '.');
  std::ranges::replace_if(plain, [](char c) { return to_lower(c) == 'd'; }, 'e');
  if (const std::optional<double> value = parse_decimal(plain)) return *value;
  text.fail(decimal_length(plain) == plain.size()
                ? "the number " + in_quotes(digits) + " is too large"
                : in_quotes(digits) + " is ambiguous; use a decimal point, and no thousands separator");
}

/// The length of the imaginary unit that is `ahead` characters on. An "I" is the identity, unless it `ends_pair`.
std::size_t unit_length(const Scanner& text, std::size_t ahead, bool ends_pair) {
  const char unit = text.peek(ahead);
  const char next = text.peek(ahead + 1);
  if (to_lower(unit) != 'i') return to_lower(unit) == 'j' ? 1 : 0;
  if (to_lower(next) == 'm') return 2;
  const bool is_operator = is_letter(next) || is_digit(next) || next == '(' || next == '[' || next == '_';
  return is_operator || (unit == 'I' && !ends_pair) ? 0 : 1;
}

/// A real or an imaginary number.
struct Part {
  Coefficient value;
  bool is_imaginary;
};

std::optional<Part> accept_unsigned(Scanner& text, Comma comma, bool ends_pair) {
  const std::size_t length = number_length(text.rest(), comma);
  if (length == 0) return {};
  const double value = value_of(text, text.rest().substr(0, length));
  if (comma == Comma::refused && text.peek(length) == ',' && is_digit(text.peek(length + 1))) {
    text.source().fail(text.offset() + length,
                       "a comma in a number is ambiguous; use a decimal point, and no thousands separator");
  }
  const std::size_t unit = unit_length(text, length, ends_pair);
  text.take(length + unit);
  return Part{unit == 0 ? Coefficient(value) : Coefficient(0, value), unit != 0};
}

std::optional<Coefficient> accept_bare(Scanner& text, Comma comma) {
  Scanner ahead = text;
  const std::size_t signs = text.at_sign() ? 1 : 0;
  if (text.peek(signs) == ' ') return {};
  ahead.take(signs);
  if (names_non_finite(ahead.word())) ahead.fail("a coefficient must be finite");
  const std::optional<Part> first = accept_unsigned(ahead, comma, false);
  if (!first) return {};
  Coefficient value = text.peek() == '-' ? -first->value : first->value;

  if (Scanner divided = ahead; divided.accept('/') && decimal_length(divided.rest()) > 0) {
    ahead = divided;
    const std::optional<Part> divisor = accept_unsigned(ahead, comma, false);
    if (divisor->is_imaginary) divided.fail_expected("a real number");
    value /= divisor->value.real();
    if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) text.fail("a coefficient must be finite");
  }
  text = ahead;
  if (first->is_imaginary || !ahead.at_sign()) return value;

  const bool is_minus = ahead.peek() == '-';
  const bool is_tight = ahead.char_at(ahead.offset() - 1) != ' ' && ahead.peek(1) != ' ';
  ahead.take(1);
  // "1+2I" could be 1 + 2 times the identity, and only "1+0I" is the same either way.
  const bool is_zero = parse_decimal(ahead.rest().substr(0, decimal_length(ahead.rest()))) == 0.0;
  const std::optional<Part> second = accept_unsigned(ahead, comma, is_tight && is_zero);
  if (!second || !second->is_imaginary) return value;
  text = ahead;
  return is_minus ? value - second->value : value + second->value;
}

/// Takes the "np.float64" of "np.float64(0.5)".
void accept_type_name(Scanner& text) {
  if (!text.accept("np.")) text.accept("numpy.");
  if (text.accept("float") || text.accept("complex") || text.accept("int")) text.take(digits_length(text.rest()));
}

}  // namespace

std::optional<Coefficient> accept_coefficient(Scanner& text, Comma comma) {
  const char first = to_lower(text.peek());
  if (first >= 'x' && first <= 'z') return {};
  if (const std::optional<Coefficient> bare = accept_bare(text, comma)) return bare;

  Scanner ahead = text;
  accept_type_name(ahead);
  if (!ahead.accept('(')) return {};
  const Comma inner = comma == Comma::decimal_point ? comma : Comma::separator;
  std::optional<Coefficient> value = accept_bare(ahead, inner);
  if (value && value->imag() == 0 && ahead.accept(',')) {
    const std::optional<Coefficient> imaginary = accept_bare(ahead, inner);
    if (!imaginary || imaginary->imag() != 0) return {};
    value->imag(imaginary->real());
  }
  if (!value || !ahead.accept(')')) return {};
  text = ahead;
  return value;
}

std::optional<Coefficient> accept_number(Scanner& text) {
  if (is_letter(text.peek())) return accept_coefficient(text);
  const double sign = text.peek() == '-' ? -1 : 1;
  const std::size_t signs = text.at_sign() ? 1 : 0;
  if (decimal_length(text.rest().substr(signs)) == 0) return {};
  text.take(signs);
  return sign * accept_unsigned(text, Comma::refused, false)->value;
}

Coefficient expect_coefficient(Scanner& text, Comma comma) {
  const std::optional<Coefficient> value = accept_coefficient(text, comma);
  if (!value && text.rest().starts_with("...")) {
    text.fail("NumPy has left out coefficients here; print the operator's to_sparse_list() instead");
  }
  if (!value) text.fail_expected("a coefficient");
  return *value;
}

}  // namespace coset::detail::sums

#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>
#include <string>
#include <system_error>

namespace coset::detail {

std::size_t decimal_length(std::string_view text) {
  const auto is_at = [&](std::size_t at, char c) { return at < text.size() && to_lower(text[at]) == c; };
  std::size_t length = digits_length(text);
  if (is_at(length, '.')) length += 1 + digits_length(text.substr(length + 1));
  if (length == 0 || (length == 1 && is_at(0, '.'))) return 0;
  if (!is_at(length, 'e')) return length;
  const std::size_t exponent = length + (is_at(length + 1, '+') || is_at(length + 1, '-') ? 2 : 1);
  const std::size_t digits = digits_length(text.substr(exponent));
  return digits == 0 ? length : exponent + digits;
}

std::optional<double> parse_decimal(std::string_view text) {
  if (text.empty() || decimal_length(text) != text.size()) return {};
  double value = 0;
#ifdef __cpp_lib_to_chars
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}) return value;
#endif
  // Slower, but every standard library has it, and it tells underflow, which is harmless, from overflow.
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  stream >> value;
  if (stream.fail() && std::abs(value) > 1) return {};
  return value;
}

std::optional<double> parse_signed_decimal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::optional<double> magnitude = parse_decimal(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
  return magnitude && is_negative ? -*magnitude : magnitude;
}

std::optional<std::uint64_t> parse_whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return value;
}

bool names_non_finite(std::string_view word) {
  return is_spelled(word, "nan") || is_spelled(word, "inf") || is_spelled(word, "infinity");
}

bool starts_with_spreadsheet_error(std::string_view text) {
  const Words errors = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

}  // namespace coset::detail

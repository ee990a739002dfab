#include "number_text.hpp"

#include <array>
#include <cmath>

namespace coset::command {
namespace {

template <class... Format>
std::string formatted(double number, Format... format) {
  std::array<char, 64> text = {};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format...).ptr};
}

}  // namespace

std::string text_of(double number, std::chars_format format, int precision) {
  return formatted(number, format, precision);
}

std::string shortest_text(double number) { return formatted(number, std::chars_format::general); }

std::string value_text(double value) {
  if (value == 0) value = 0;  // without a sign
  const bool fits = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e4);
  return fits ? text_of(value, std::chars_format::fixed, 12) : text_of(value, std::chars_format::scientific, 8);
}

std::string norm_text(double norm) { return norm == 0 ? "0" : text_of(norm, std::chars_format::scientific, 2); }

std::string percent_text(double share) {
  return text_of(std::floor(share * 1e5) / 1e3, std::chars_format::fixed, 3) + '%';
}

}  // namespace coset::command

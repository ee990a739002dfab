#include "flag_values.hpp"

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

#include "backend.hpp"

namespace coset::command {

using detail::in_quotes;

void refuse(const std::string& flag, const std::string& wanted, const std::string& given) {
  throw UsageError(flag + " must be " + wanted + ", not " + in_quotes(given));
}

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least, std::uint64_t most) {
  const std::optional<std::uint64_t> count = detail::parse_whole_number(text);
  if (!count || *count < least || *count > most) {
    refuse(flag, "a whole number from " + std::to_string(least) + " to " + std::to_string(most), text);
  }
  return *count;
}

double parse_number(const std::string& flag, const std::string& text) {
  const std::optional<double> number = detail::parse_signed_decimal(text);
  if (!number) refuse(flag, "a finite number, such as 2.5", text);
  return *number;
}

double parse_magnitude(const std::string& flag, const std::string& text) {
  const std::optional<double> number = detail::parse_decimal(text);
  if (!number) refuse(flag, "a finite number that is not negative, such as 1e-6", text);
  return *number;
}

std::uint64_t parse_size(const std::string& flag, const std::string& text) {
  const std::size_t digits = detail::decimal_length(text);
  double bytes = detail::parse_decimal(text.substr(0, digits)).value_or(0);
  std::string unit = detail::in_lower_case(text.substr(digits));
  std::erase(unit, ' ');
  if (const std::size_t power = std::string_view("kmgt").find(unit[0]); power != std::string_view::npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if ((!unit.empty() && unit != "b") || bytes < 1 || bytes >= 0x1p63) refuse(flag, "a size such as 200M or 8G", text);
  return static_cast<std::uint64_t>(bytes);
}

std::string parse_path(const std::string& flag, const std::string& text) {
  if (text.empty()) refuse(flag, "the name of a file", text);
  return text;
}

std::string parse_backend(std::string name) {
  name = detail::in_lower_case(name);
  if (name != "serial" && name != "openmp" && name != "cuda") refuse("--backend", "serial, openmp or cuda", name);
  if (std::ranges::count(built_backends(), name) == 0) {
    throw UsageError("the back end " + in_quotes(name) + " was not built; this build has " +
                     detail::joined(built_backends()));
  }
  return name;
}

}  // namespace coset::command

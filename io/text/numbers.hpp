// Letters, words and decimal numbers in text, whatever the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace coset::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

/// Whether `text` is `lower_case` in any letter case.
constexpr bool is_spelled(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, to_lower);
}

using Words = std::initializer_list<std::string_view>;

inline bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

/// How many digits `text` starts with.
constexpr std::size_t digits_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  return length;
}

/// The length of the unsigned number that `text` starts with, such as "2", "2.", ".5" or "1e-3"; 0 if there is none.
std::size_t decimal_length(std::string_view text);

/// The double nearest to `text`, or nothing unless all of it is one unsigned number within the range of a double.
std::optional<double> parse_decimal(std::string_view text);

/// The same, after a '+' or '-' if there is one.
std::optional<double> parse_signed_decimal(std::string_view text);

/// The value of `text`, or nothing unless it is all digits and fits.
std::optional<std::uint64_t> parse_whole_number(std::string_view text);

/// Whether `word` is how some program prints NaN or infinity.
bool names_non_finite(std::string_view word);

/// Whether `text` starts with an error such as "#N/A". These look like comments, and would silently remove their line.
bool starts_with_spreadsheet_error(std::string_view text);

}  // namespace coset::detail

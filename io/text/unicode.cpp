#include <coset/io/text/unicode.hpp>

#include <array>

namespace coset::detail {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

bool is_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xE000; }
bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

/// By the length of an encoding: the least value that needs it, and the high bits of its first byte.
constexpr std::array<char32_t, 5> least_value = {0, 0, 0x80, 0x800, 0x10000};
constexpr std::array<char32_t, 5> lead_bits = {0, 0, 0xC0, 0xE0, 0xF0};

void append_utf8(std::string& text, char32_t value) {
  std::size_t bytes = 4;
  while (value < least_value[bytes]) --bytes;
  text += static_cast<char>(lead_bits[bytes] | (value >> (6 * (bytes - 1))));
  while (--bytes > 0) text += static_cast<char>(0x80U | ((value >> (6 * (bytes - 1))) & 0x3FU));
}

}  // namespace

std::optional<CodePoint> first_code_point(std::string_view text) {
  if (text.empty()) return {};
  const char32_t lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return CodePoint{lead, 1};

  std::size_t bytes = 4;
  while (lead < lead_bits[bytes]) --bytes;
  if (bytes == 1 || bytes > text.size()) return {};
  char32_t value = lead - lead_bits[bytes];
  for (const char next : text.substr(1, bytes - 1)) {
    const char32_t byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80) return {};
    value = (value << 6U) | (byte & 0x3FU);
  }
  if (value < least_value[bytes] || value > 0x10FFFF || is_surrogate(value)) return {};
  return CodePoint{value, bytes};
}

bool has_utf16_mark(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

std::string utf16_to_utf8(std::string_view bytes) {
  const std::size_t high = bytes.starts_with("\xFE\xFF") ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    return (256U * static_cast<unsigned char>(bytes[at + high])) + static_cast<unsigned char>(bytes[at + 1 - high]);
  };

  std::string text;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    char32_t value = unit(at);
    if (is_surrogate(value) && !is_low_surrogate(value) && at + 3 < bytes.size() && is_low_surrogate(unit(at + 2))) {
      at += 2;
      value = 0x10000 + ((value - 0xD800) << 10U) + (unit(at) - 0xDC00);
    }
    append_utf8(text, is_surrogate(value) ? replacement_character : value);
  }
  if (bytes.size() % 2 != 0) append_utf8(text, replacement_character);
  return text;
}

}  // namespace coset::detail

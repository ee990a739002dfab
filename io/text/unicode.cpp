#include <coset/io/text/unicode.hpp>

#include <utf8.h>

#include <algorithm>

namespace coset::detail {

std::optional<CodePoint> first_code_point(std::string_view text) {
  text = text.substr(0, 4);
  auto at = text.begin();
  if (utf8::find_invalid(at, text.end()) == at) return {};
  const char32_t value = utf8::unchecked::next(at);
  return CodePoint{value, static_cast<std::size_t>(at - text.begin())};
}

bool has_utf16_mark(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

std::optional<std::string> utf16_to_utf8(std::string_view bytes) {
  if (bytes.size() % 2 != 0) return {};
  std::u16string units(bytes.size() / 2, 0);
  std::ranges::copy(bytes, reinterpret_cast<char*>(units.data()));
  if (units[0] != u'\uFEFF') {  // the file's byte order is not this machine's
    for (char16_t& unit : units) unit = static_cast<char16_t>((unit << 8U) | (unit >> 8U));
  }
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    return {};
  }
}

}  // namespace coset::detail

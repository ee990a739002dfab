#include <coset/core/wording.hpp>

#include <fmt/format.h>
#include <utf8.h>

#include <cmath>
#include <cstddef>

namespace coset::detail {
namespace {

bool controls_terminal(std::uint32_t point) {
  const bool is_control = (point < ' ' && point != '\n' && point != '\t') || (point >= 0x7F && point < 0xA0);
  const bool sets_direction = point == 0x061C || point == 0x200E || point == 0x200F ||
                              (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return is_control || sets_direction;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (auto at = text.begin(); at != text.end();) {
    for (const auto invalid = utf8::find_invalid(at, text.end()); at != invalid;) {
      const auto start = at;
      const std::uint32_t point = utf8::unchecked::next(at);
      shown += controls_terminal(point) ? fmt::format("\\u{:04X}", point) : std::string(start, at);
    }
    if (at != text.end()) shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(*at++));
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  std::size_t shown = 200;
  if (text.size() <= shown) return '\'' + printable(text) + '\'';
  while (shown > 0 && (static_cast<unsigned char>(text[shown]) & 0xC0U) == 0x80) --shown;  // keep characters whole
  return '\'' + printable(text.substr(0, shown)) + "...'";
}

std::string with_commas(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  double size = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGT";
  for (; size >= 1024 && prefixes.size() > 1; prefixes.remove_prefix(1)) size /= 1024;
  return fmt::format("{:.1f} {}iB", std::round(10 * size) / 10, prefixes[0]);
}

}  // namespace coset::detail

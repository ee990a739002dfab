// The little that the readers need to know about UTF-8 and UTF-16.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace coset::detail {

struct CodePoint {
  char32_t value = 0;
  std::size_t bytes = 0;
};

/// The character that `text` starts with, or nothing if it does not start with valid UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text);

/// Whether `bytes` start with the byte order mark of UTF-16, in either order.
bool has_utf16_mark(std::string_view bytes);

/// Recodes UTF-16 that starts with a byte order mark, or gives nothing if it is damaged.
std::optional<std::string> utf16_to_utf8(std::string_view bytes);

}  // namespace coset::detail

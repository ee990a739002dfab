// Pieces of messages.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace coset::detail {

/// `text` in single quotes, cut short if it would swamp a message.
inline std::string in_quotes(std::string_view text) {
  std::size_t shown = 200;
  if (text.size() <= shown) return '\'' + std::string(text) + '\'';
  while (shown > 0 && (static_cast<unsigned char>(text[shown]) & 0xC0U) == 0x80) --shown;  // keep characters whole
  return '\'' + std::string(text.substr(0, shown)) + "...'";
}

/// "1,234,567".
inline std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

/// "1 qubit", "3 qubits".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return with_commas(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

/// "512 bytes", "1.5 GiB".
inline std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array<const char*, 4> units = {" KiB", " MiB", " GiB", " TiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  const long long tenths = std::llround(10 * size);
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + units[unit];
}

/// "a, b, c".
template <class Words>
std::string joined(const Words& words) {
  std::string list;
  for (const auto& word : words) list.append(list.empty() ? "" : ", ").append(word);
  return list;
}

}  // namespace coset::detail

// Pieces of messages. They are part of Coset::model, so that the algorithms need nothing but Kokkos.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace coset::detail {

/// `text` with nothing in it that a terminal would obey, but tabs and new lines.
///
/// A control character, or one that changes the direction of writing, is spelled out as in "\u001B", so JSON keeps its
/// meaning. A byte that is not UTF-8 is spelled out as in "\x9B".
std::string printable(std::string_view text);

/// `text` in single quotes, made printable, and cut short if it would swamp a message.
std::string in_quotes(std::string_view text);

/// "1,234,567".
std::string with_commas(std::uint64_t number);

/// "1 qubit", "3 qubits".
std::string counted(std::uint64_t count, std::string_view noun);

/// "512 bytes", "1.5 GiB".
std::string size_text(std::uint64_t bytes);

/// "a, b, c".
template <class Words>
std::string joined(const Words& words) {
  std::string list;
  for (const auto& word : words) list.append(list.empty() ? "" : ", ").append(word);
  return list;
}

}  // namespace coset::detail

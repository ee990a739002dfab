#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coset::detail {

// The readers word their limits with these. `noun` is in the singular.

/// "SUBJECT is above the limit of 1,000 bits".
std::string above_limit(std::string_view subject, std::uint64_t limit, std::string_view noun);

/// "SUBJECT takes the circuit past the limit of 1,000 gates".
std::string past_limit(std::string_view subject, std::uint64_t limit, std::string_view noun);

/// "SUBJECT nest deeper than the limit of 100 levels".
std::string nested_too_deep(std::string_view subject, std::uint64_t limit, std::string_view noun = "level");

struct CodePoint {
  char32_t value = 0;
  std::size_t bytes = 0;
};

/// The character that `text` starts with, or nothing if it does not start with valid UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text);

/// A named text, made plain for a parser, that can say where in it a fault lies.
///
/// The text is UTF-8 without a byte order mark, and every line ends in '\n'. Tabs and Unicode's spaces become ' ', its
/// minus signs and short dashes '-', and its quotes those of ASCII. Each stays one character, so lines and columns are
/// those that an editor shows.
class SourceText {
 public:
  /// What happens to the text between double quotes. That of a name or a path must be kept.
  enum class Quoted : std::uint8_t { kept, made_plain };

  /// Takes UTF-8, or UTF-16 with a byte order mark. Throws InputError if the UTF-16 is damaged.
  SourceText(std::string name, std::string bytes, Quoted quoted = Quoted::kept);

  /// Reads a file or a pipe. Throws InputError if it cannot be read, is not text, or is above `max_bytes`.
  static SourceText load(const std::filesystem::path& file, Quoted quoted = Quoted::kept);

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }

  /// Whether the space at `offset` was a tab.
  bool was_tab(std::size_t offset) const { return offset < tabs_.size() && tabs_[offset]; }

  /// "NAME:LINE:COLUMN" of the byte at `offset`.
  std::string place(std::size_t offset) const;

  /// The character at `offset`, as a message should name it.
  std::string describe_character(std::size_t offset) const;

  /// Throws an InputError that points at the byte at `offset`.
  [[noreturn]] void fail(std::size_t offset, const std::string& cause) const;

  static constexpr std::uint64_t max_bytes = 4'000'000'000;

 private:
  std::string name_;
  std::string text_;
  std::vector<bool> tabs_;  // ends with the last tab
};

}  // namespace coset::detail

#include <coset/io/text/source_text.hpp>
#include <coset/simulation/model/metered.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/input_error.hpp>

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

namespace coset::detail {
namespace {

bool has_utf16_mark(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

/// Recodes UTF-16 that starts with a byte order mark, or gives nothing if it is damaged.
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

/// The ASCII character that `value` stands for, if there is one.
std::optional<char> plain_form(char32_t value) {
  constexpr std::u32string_view spaces = U"\t\v\f\u00A0\u202F\u205F\u2060\u3000\uFEFF";
  constexpr std::u32string_view line_ends = U"\r\x85\u2028\u2029";
  constexpr std::u32string_view minus_signs = U"\u2010\u2011\u2012\u2013\u2212\uFF0D";
  constexpr std::u32string_view quotes = U"\u201C\u201D\u201E";
  const auto is_in = [value](std::u32string_view set) { return set.find(value) != std::u32string_view::npos; };
  if (is_in(spaces) || (value >= 0x2000 && value <= 0x200F)) return ' ';
  if (is_in(line_ends)) return '\n';
  if (is_in(minus_signs)) return '-';
  if (is_in(quotes)) return '"';
  if (value == 0x2018 || value == 0x2019) return '\'';
  return {};
}

bool is_plain_ascii(char c) { return (c >= ' ' && c <= '~') || c == '\n'; }

/// The loop has no early exit, so that the compiler vectorizes it.
bool is_all_plain(std::string_view line) {
  std::uint8_t has_other = 0;
  for (const char c : line) has_other |= is_plain_ascii(c) ? 0 : 1;
  return has_other == 0;
}

/// Replaces the characters that have a plain form, in place, since none grows. Marks in `tabs` where the tabs were.
void make_plain(std::string& text, SourceText::Quoted quoted, std::vector<bool>& tabs) {
  const std::string_view input = text;

  std::size_t from = input.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  std::size_t to = 0;
  bool in_quotes = false;
  for (std::size_t next_line = 0; from < input.size();) {
    if (from >= next_line) {  // most lines need only be moved
      std::string_view line = input.substr(from, input.find('\n', from) - from);
      next_line = from + line.size() + 1;
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (is_all_plain(line)) {
        std::memmove(&text[to], line.data(), line.size());
        from += line.size();
        to += line.size();
        continue;
      }
    }
    char next = input[from];
    std::size_t bytes = 1;
    if (!is_plain_ascii(next)) {
      const CodePoint point = first_code_point(input.substr(from)).value_or(CodePoint{0, 1});
      if (next == '\t') {
        tabs.resize(to);
        tabs.push_back(true);
      }
      const std::optional<char> plain = plain_form(point.value);
      if (plain && (!in_quotes || *plain == '"' || *plain == '\n')) {
        next = *plain;
        bytes = input.substr(from).starts_with("\r\n") ? 2 : point.bytes;
      }
    }
    if (next == '"' && quoted == SourceText::Quoted::kept) in_quotes = !in_quotes;
    if (next == '\n') in_quotes = false;
    text[to++] = next;
    from += bytes;
  }
  text.resize(to);
}

struct Position {
  std::size_t line;
  std::size_t column;
};

Position position_after(std::string_view text) {
  Position position{1 + static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')), 1};
  text.remove_prefix(text.rfind('\n') + 1);  // npos + 1 is 0
  for (; !text.empty(); ++position.column) text.remove_prefix(first_code_point(text).value_or(CodePoint{0, 1}).bytes);
  return position;
}

struct CloseFile {
  void operator()(std::FILE* stream) const { static_cast<void>(std::fclose(stream)); }
};

}  // namespace

std::string above_limit(std::string_view subject, std::uint64_t limit, std::string_view noun) {
  return fmt::format("{} is above the limit of {}", subject, counted(limit, noun));
}

std::string past_limit(std::string_view subject, std::uint64_t limit, std::string_view noun) {
  return fmt::format("{} takes the circuit past the limit of {}", subject, counted(limit, noun));
}

std::string nested_too_deep(std::string_view subject, std::uint64_t limit, std::string_view noun) {
  return fmt::format("{} nest deeper than the limit of {}", subject, counted(limit, noun));
}

std::optional<CodePoint> first_code_point(std::string_view text) {
  text = text.substr(0, 4);
  auto at = text.begin();
  if (utf8::find_invalid(at, text.end()) == at) return {};
  const char32_t value = utf8::unchecked::next(at);
  return CodePoint{value, static_cast<std::size_t>(at - text.begin())};
}

SourceText::SourceText(std::string name, std::string bytes, Quoted quoted)
    : name_(std::move(name)), text_(std::move(bytes)) {
  if (has_utf16_mark(text_)) {
    std::optional<std::string> recoded = utf16_to_utf8(text_);
    if (!recoded) throw InputError(name_, "starts as UTF-16, but is damaged or cut short; save it again, as UTF-8");
    text_ = *std::move(recoded);
  }
  make_plain(text_, quoted, tabs_);
}

SourceText SourceText::load(const std::filesystem::path& file, Quoted quoted) {
  const std::string name = file.string();
  const auto unreadable = [&] { return InputError(name, "cannot be read: " + std::generic_category().message(errno)); };
  const auto too_large = [&] { return InputError(name, "is above the limit of " + counted(max_bytes, "byte")); };

  const std::unique_ptr<std::FILE, CloseFile> stream(std::fopen(file.c_str(), "rb"));
  if (!stream) throw unreadable();

  constexpr std::size_t block = std::size_t{1} << 16U;
  std::string bytes;
  std::error_code has_no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(file, has_no_size); !has_no_size) {
    if (size > max_bytes) throw too_large();
    bytes.reserve(size + block);
  }
  while (std::feof(stream.get()) == 0) {
    const std::size_t start = bytes.size();
    Meter::add_input(block);
    bytes.resize(start + block);
    bytes.resize(start + std::fread(&bytes[start], 1, block, stream.get()));
    if (std::ferror(stream.get()) != 0) throw unreadable();
    if (bytes.size() > max_bytes) throw too_large();
    if (!has_utf16_mark(bytes) && bytes.find('\0', start) != std::string::npos) {
      throw InputError(name, "is not UTF-8 text: it holds zero bytes");
    }
  }
  return {name, std::move(bytes), quoted};
}

std::string SourceText::place(std::size_t offset) const {
  const Position position = position_after(text().substr(0, offset));
  return fmt::format("{}:{}:{}", printable(name_), position.line, position.column);
}

std::string SourceText::describe_character(std::size_t offset) const {
  if (offset >= text_.size()) return "the end of the text";
  if (text_[offset] == '\n') return "the end of the line";
  const std::optional<CodePoint> point = first_code_point(text().substr(offset));
  if (point && point->value >= ' ' && point->value < 0x7F) return in_quotes(text().substr(offset, 1));
  if (point && point->value > 0xA0) {
    return fmt::format("{} (U+{:04X})", in_quotes(text().substr(offset, point->bytes)), std::uint32_t{point->value});
  }
  return fmt::format("the byte 0x{:02X}", static_cast<unsigned char>(text_[offset]));
}

void SourceText::fail(std::size_t offset, const std::string& cause) const {
  const Position position = position_after(text().substr(0, offset));
  throw InputError(name_, position.line, position.column, cause);
}

}  // namespace coset::detail

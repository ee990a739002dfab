#pragma once

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace coset::detail {

/// A place in a text whose lines matter, and whose comments start with '#' or "//". Copy it to look ahead.
///
/// Each function that takes something also takes the spaces and the comment after it, but not the end of the line.
class Scanner {
 public:
  explicit Scanner(const SourceText& source) : source_(&source), text_(source.text()) {}

  const SourceText& source() const { return *source_; }
  std::size_t offset() const { return at_; }
  std::string_view rest() const { return text_.substr(at_); }

  /// A scanner for a `part` of this text, which ends where the part does.
  Scanner within(std::string_view part) const;

  /// The text ends in as many '\n' as are asked for.
  char char_at(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\n'; }
  char peek(std::size_t ahead = 0) const { return char_at(at_ + ahead); }

  bool at_end() const { return at_ == text_.size(); }
  bool at_line_end() const { return peek() == '\n'; }
  bool at_sign() const { return peek() == '+' || peek() == '-'; }
  bool at_quote() const { return peek() == '"' || peek() == '\''; }

  /// The letters that come next.
  std::string_view word() const {
    std::size_t length = 0;
    while (is_letter(peek(length))) ++length;
    return text_.substr(at_, length);
  }

  /// The rest of the line, without its comment.
  std::string_view line() const;

  void take(std::size_t characters) {
    at_ += characters;
    while (peek() == ' ') ++at_;
    if (peek() == '#' || peek() == '/') skip_comment();
  }

  /// Moves on to the next character that is no space, comment or end of a line.
  void skip_blank_lines() {
    for (take(0); !at_end() && at_line_end();) take(1);
  }

  /// The same, after the rest of this line.
  void next_line();

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    take(1);
    return true;
  }

  /// Takes `lower_case`, in any letter case, if it comes next.
  bool accept(std::string_view lower_case) {
    if (!is_spelled(text_.substr(at_, lower_case.size()), lower_case)) return false;
    take(lower_case.size());
    return true;
  }

  void expect(char symbol);

  /// Throws an InputError that points here.
  [[noreturn]] void fail(const std::string& cause) const { source_->fail(at_, cause); }

  /// Throws "expected WHAT, but found ...".
  [[noreturn]] void fail_expected(const std::string& what) const;

 private:
  void skip_comment();

  const SourceText* source_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace coset::detail

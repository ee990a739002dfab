#pragma once

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>
#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace coset::detail {

/// The operator that one of "IXYZ" stands for, in either case.
constexpr std::optional<Pauli> pauli_of(char letter) {
  const char lower = to_lower(letter);
  if (lower == 'i') return Pauli::I;
  if (lower < 'x' || lower > 'z') return {};
  return lower == 'x' ? Pauli::X : (lower == 'y' ? Pauli::Y : Pauli::Z);
}

/// Replaces `left` by its product with `right`, and returns the power of i that the product has besides: 0, 1 or 3.
constexpr unsigned multiply_paulis(Pauli& left, Pauli right) {
  const auto first = static_cast<unsigned>(left);
  const auto second = static_cast<unsigned>(right);
  left = static_cast<Pauli>(first ^ second);
  if (first == second || first == 0 || second == 0) return 0;
  return second % 3 + 1 == first ? 1 : 3;  // XY, YZ and ZX give i
}

/// A place in a text whose lines matter, and whose comments start with '#' or "//". Copy it to look ahead.
///
/// Each function that takes something also takes the spaces and the comment after it, but not the end of the line.
class Scanner {
 public:
  explicit Scanner(const SourceText& source) : source_(&source), text_(source.text()) {}

  const SourceText& source() const { return *source_; }
  std::size_t offset() const { return at_; }
  std::string_view rest() const { return {text_.data() + at_, text_.size() - at_}; }

  /// A scanner for a `part` of this text, which ends where the part does.
  Scanner within(std::string_view part) const;

  /// Past the end of the text, every character is '\n'.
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

  /// The digits that come next, or `ahead` characters on.
  std::string_view digits(std::size_t ahead = 0) const {
    const std::string_view text = rest().substr(ahead);
    return text.substr(0, digits_length(text));
  }

  /// The unsigned number that comes next, such as "2" or "1.5e-3". It is empty if none does.
  std::string_view decimal() const { return rest().substr(0, decimal_length(rest())); }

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

  /// Does the same after it has skipped the rest of this line.
  void next_line();

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    take(1);
    return true;
  }

  /// Takes `lower_case`, in any letter case, if it comes next.
  bool accept(std::string_view lower_case) {
    for (std::size_t i = 0; i < lower_case.size(); ++i) {
      if (to_lower(peek(i)) != lower_case[i]) return false;
    }
    take(lower_case.size());
    return true;
  }

  void expect(char symbol) {
    if (!accept(symbol)) fail_expected(symbol);
  }

  /// Throws an InputError that points here.
  [[noreturn]] void fail(const std::string& cause) const { source_->fail(at_, cause); }

  /// Throws "expected WHAT, but found ...".
  [[noreturn]] void fail_expected(const std::string& what) const;

 private:
  [[noreturn]] void fail_expected(char symbol) const;
  void skip_comment();

  const SourceText* source_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace coset::detail

#pragma once

#include <coset/io/text/source_text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace coset::detail::qasm {

/// One word of a source, which must outlive it.
struct Token {
  enum class Kind : std::uint8_t { name, number, string, physical_qubit, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< a string's includes its quotes
  const SourceText* source = nullptr;

  std::string place() const;

  /// The text of a string, without its quotes.
  std::string_view unquoted() const { return text.substr(1, text.size() - 2); }

  /// Throws an InputError that points at the token.
  [[noreturn]] void fail(const std::string& cause) const;
};

/// Whether OpenQASM 2 or 3 reserves the word.
bool is_keyword(std::string_view word, int version);

/// Cuts a source into tokens, one ahead of the parser, and drops spaces and comments. A copy keeps its place.
class Lexer {
 public:
  explicit Lexer(const SourceText& source);

  const Token& peek() const { return next_; }
  Token take() { return std::exchange(next_, scan()); }

  /// Takes the next token and the rest of its line, as one.
  Token take_line();

  /// Whether the next token is this symbol or word.
  bool at(std::string_view text) const {
    return std::ranges::equal(next_.text, text, [](char a, char b) { return a == b; });
  }

  /// Takes the next token if it is this symbol or word.
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }

  /// Takes the next token, which must be this symbol.
  void expect(std::string_view symbol);

  /// Takes the next token, which must be of this kind. `what` describes it for the error.
  Token expect(Token::Kind kind, std::string_view what);

  /// Throws "expected WHAT, but found ..." at the next token.
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  void skip_blanks();
  Token scan();
  Token cut(Token::Kind kind, std::size_t length);
  std::size_t offset() const { return source_->text().size() - rest_.size(); }

  const SourceText* source_;
  std::string_view rest_;
  Token next_;
};

/// A limit on some kind of work, so that a short program cannot take for ever.
class Budget {
 public:
  /// `unit` is in the singular.
  Budget(std::uint64_t limit, const char* unit) : limit_(limit), left_(limit), unit_(unit) {}

  std::uint64_t limit() const { return limit_; }

  std::uint64_t spent() const { return limit_ - left_; }

  /// Throws InputError at `place` if less than `amount` is left.
  void spend(std::uint64_t amount, const Token& place) {
    if (amount > left_) fail(place);
    left_ -= amount;
  }

 private:
  [[noreturn]] void fail(const Token& place) const;

  std::uint64_t limit_;
  std::uint64_t left_;
  const char* unit_;
};

// These pass over tokens that are not to be run, and check only their brackets.

/// Takes the bracket that comes next, and all up to the one that closes it.
void skip_brackets(Lexer& lexer);

/// Takes one statement or block, which is `depth` deep in others that are being skipped.
void skip_statement(Lexer& lexer, std::size_t depth = 0);

/// Takes an expression, up to a "||", or also up to a "&&" if `stops_at_and`.
void skip_operand(Lexer& lexer, bool stops_at_and);

}  // namespace coset::detail::qasm

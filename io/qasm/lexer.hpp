#pragma once

#include <coset/io/text/source_text.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace coset::detail::qasm {

/// One word of a source, which must outlive it.
struct Token {
  enum class Kind : std::uint8_t { name, number, string, physical_qubit, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< a string's includes its quotes
  const SourceText* source = nullptr;

  std::string place() const;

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
  Token take();

  /// Takes the next token and the rest of its line, as one.
  Token take_line();

  /// Whether the next token is this symbol or word.
  bool at(std::string_view text) const { return next_.text == text; }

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

}  // namespace coset::detail::qasm

#include <coset/io/qasm/lexer.hpp>

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/unicode.hpp>
#include <coset/io/text/wording.hpp>

#include <algorithm>

namespace coset::detail::qasm {
namespace {

std::size_t offset_of(const Token& token) {
  return static_cast<std::size_t>(token.text.data() - token.source->text().data());
}

/// Names may hold accented Latin and Greek letters, as in the parameters that Qiskit exports.
std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    if (const char c = text[length]; static_cast<unsigned char>(c) < 0x80) {
      if (!is_letter(c) && !is_digit(c) && c != '_') break;
      ++length;
    } else {
      const CodePoint point = first_code_point(text.substr(length)).value_or(CodePoint{});
      const bool is_latin = point.value >= 0xC0 && point.value < 0x250 && point.value != 0xD7 && point.value != 0xF7;
      const bool is_greek = point.value >= 0x391 && point.value < 0x400;
      if (!is_latin && !is_greek) break;
      length += point.bytes;
    }
  }
  return length;
}

}  // namespace

std::string Token::place() const { return source->place(offset_of(*this)); }

void Token::fail(const std::string& cause) const { source->fail(offset_of(*this), cause); }

Lexer::Lexer(const SourceText& source) : source_(&source), rest_(source.text()) { take(); }

Token Lexer::take() {
  const Token taken = next_;
  next_ = scan();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view symbol) {
  if (!accept(symbol)) fail_expected(in_quotes(symbol));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (next_.kind != kind) fail_expected(what);
  return take();
}

void Lexer::fail_expected(std::string_view what) const {
  const bool is_word = next_.kind != Token::Kind::end && (next_.kind != Token::Kind::symbol || next_.text.size() > 1);
  next_.fail("expected " + std::string(what) + ", but found " +
             (is_word ? in_quotes(next_.text) : source_->describe_character(offset_of(next_))));
}

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    if (rest_[0] == ' ' || rest_[0] == '\n') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) source_->fail(offset(), "this comment has no closing '*/'");
      rest_.remove_prefix(end + 2);
    } else {
      break;
    }
  }
}

Token Lexer::scan() {
  skip_blanks();
  if (rest_.empty()) return cut(Token::Kind::end, 0);
  if (const std::size_t length = decimal_length(rest_); length > 0) return cut(Token::Kind::number, length);
  if (const std::size_t length = name_length(rest_); length > 0) return cut(Token::Kind::name, length);
  if (const char quote = rest_[0]; quote == '"' || quote == '\'') {
    const std::size_t end = rest_.find_first_of(std::string{quote, '\n'}, 1);
    if (end == std::string_view::npos || rest_[end] != quote) source_->fail(offset(), "this quote is not closed");
    return cut(Token::Kind::string, end + 1);
  }
  // Any other byte is a symbol, so that the parser can say what it wanted in its place.
  return cut(Token::Kind::symbol, rest_.starts_with("->") || rest_.starts_with("==") ? 2 : 1);
}

Token Lexer::cut(Token::Kind kind, std::size_t length) {
  const Token token{kind, rest_.substr(0, length), source_};
  rest_.remove_prefix(length);
  return token;
}

}  // namespace coset::detail::qasm

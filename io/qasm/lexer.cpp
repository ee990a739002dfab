#include <coset/io/qasm/lexer.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace coset::detail::qasm {
namespace {

std::size_t offset_of(const Token& token) {
  return static_cast<std::size_t>(token.text.data() - token.source->text().data());
}

/// Names may hold the letters of any script. The ranges that are left out hold signs and punctuation.
bool is_wide_letter(char32_t value) {
  if (value < 0x2000) return value >= 0xC0 && value != 0xD7 && value != 0xF7;
  return (value >= 0x2070 && value < 0x20A0) || (value >= 0x2100 && value < 0x2150) ||
         (value >= 0x3040 && value < 0xD800);
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    if (const char c = text[length]; static_cast<unsigned char>(c) < 0x80) {
      if (!is_letter(c) && !is_digit(c) && c != '_') break;
      ++length;
    } else {
      const CodePoint point = first_code_point(text.substr(length)).value_or(CodePoint{});
      if (!is_wide_letter(point.value)) break;
      length += point.bytes;
    }
  }
  return length;
}

/// The length of a decimal number, or of one such as "0x1F", "0b101" or "1_000".
std::size_t numeral_length(std::string_view text) {
  std::size_t length = decimal_length(text);
  if (length == 0 || length == text.size()) return length;
  if (length == 1 && text[0] == '0' && std::string_view("xXbBo").find(text[1]) != std::string_view::npos) {
    return name_length(text);
  }
  while (text.substr(length).starts_with('_') && digits_length(text.substr(length + 1)) > 0) {
    length += 1 + decimal_length(text.substr(length + 1));
  }
  return length;
}

/// Any byte is a symbol, so that the parser can say what it wanted in its place.
std::size_t symbol_length(std::string_view text) {
  if (std::string_view("-+*/%&|^<>=!").find(text[0]) == std::string_view::npos) return 1;
  if (text.starts_with("->")) return 2;
  const bool is_doubled =
      text.size() > 1 && text[1] == text[0] && std::string_view("+*&|<>").find(text[0]) != std::string_view::npos;
  const std::size_t length = is_doubled ? 2 : 1;
  return text.substr(length).starts_with('=') ? length + 1 : length;
}

bool at_opening(const Lexer& lexer) { return lexer.at("(") || lexer.at("[") || lexer.at("{"); }

bool at_closing(const Lexer& lexer) {
  return lexer.at(")") || lexer.at("]") || lexer.at("}") || lexer.peek().kind == Token::Kind::end;
}

void skip_token_or_brackets(Lexer& lexer) {
  if (at_closing(lexer)) lexer.fail_expected("';'");
  if (at_opening(lexer)) return skip_brackets(lexer);
  lexer.take();
}

}  // namespace

bool is_keyword(std::string_view word, int version) {
  static const auto first_versions = [] {
    std::unordered_map<std::string_view, int> all;
    for (const char* old :
         {"OPENQASM", "include", "qreg", "creg", "gate", "opaque", "barrier", "measure", "reset", "if"}) {
      all.emplace(old, 2);
    }
    for (const char* added :
         {"qubit",    "bit",     "int",           "uint",     "float",  "angle",   "bool",  "complex", "array",
          "duration", "stretch", "const",         "input",    "output", "let",     "def",   "return",  "extern",
          "else",     "switch",  "case",          "default",  "for",    "in",      "while", "break",   "continue",
          "end",      "box",     "delay",         "nop",      "ctrl",   "negctrl", "inv",   "pow",     "gphase",
          "cal",      "defcal",  "defcalgrammar", "readonly", "mutable"}) {
      all.emplace(added, 3);
    }
    return all;
  }();
  const auto found = first_versions.find(word);
  return found != first_versions.end() && found->second <= version;
}

std::string Token::place() const { return source->place(offset_of(*this)); }

void Token::fail(const std::string& cause) const { source->fail(offset_of(*this), cause); }

Lexer::Lexer(const SourceText& source) : source_(&source), rest_(source.text()) { take(); }

Token Lexer::take_line() {
  rest_ = source_->text().substr(offset_of(next_));
  next_ = cut(Token::Kind::string, std::min(rest_.find('\n'), rest_.size()));
  return take();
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
  next_.fail(fmt::format("expected {}, but found {}", what,
                         is_word ? in_quotes(next_.text) : source_->describe_character(offset_of(next_))));
}

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    if (rest_[0] == ' ' || rest_[0] == '\n') {
      rest_.remove_prefix(1);
    } else if (rest_[0] == '/' && rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_[0] == '/' && rest_.starts_with("/*")) {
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
  const char first = rest_[0];
  if (first == '[' || first == ']' || first == ';' || first == ',')
    return cut(Token::Kind::symbol, 1);  // the commonest
  if (const std::size_t length = is_digit(first) || first == '.' ? numeral_length(rest_) : 0; length > 0) {
    return cut(Token::Kind::number, length);
  }
  if (const std::size_t length = name_length(rest_); length > 0) return cut(Token::Kind::name, length);
  if (first == '"' || first == '\'') {
    const std::size_t end = rest_.find_first_of(std::string{first, '\n'}, 1);
    if (end == std::string_view::npos || rest_[end] != first) source_->fail(offset(), "this quote is not closed");
    return cut(Token::Kind::string, end + 1);
  }
  if (const std::size_t digits = first == '$' ? digits_length(rest_.substr(1)) : 0; digits > 0) {
    return cut(Token::Kind::physical_qubit, 1 + digits);
  }
  constexpr std::string_view pragma = "#pragma";
  if (first == '#' && rest_.starts_with(pragma)) return cut(Token::Kind::name, pragma.size());
  return cut(Token::Kind::symbol, symbol_length(rest_));
}

Token Lexer::cut(Token::Kind kind, std::size_t length) {
  const Token token{kind, rest_.substr(0, length), source_};
  rest_.remove_prefix(length);
  return token;
}

void Budget::fail(const Token& place) const { place.fail(past_limit(in_quotes(place.text), limit_, unit_)); }

void skip_brackets(Lexer& lexer) {
  if (!at_opening(lexer)) lexer.fail_expected("a bracket");
  const Token opening = lexer.take();
  for (std::size_t open = 1; open > 0; lexer.take()) {
    if (lexer.peek().kind == Token::Kind::end)
      opening.fail(fmt::format("this {} is not closed", in_quotes(opening.text)));
    open = open + (at_opening(lexer) ? 1 : 0) - (at_closing(lexer) ? 1 : 0);
  }
}

void skip_statement(Lexer& lexer, std::size_t depth) {
  if (depth > max_block_depth) {
    lexer.peek().fail(nested_too_deep("blocks", max_block_depth));
  }
  while (lexer.at("@") || lexer.at("#pragma")) lexer.take_line();
  if (lexer.accept("if")) {
    skip_brackets(lexer);
    skip_statement(lexer, depth + 1);
    if (lexer.accept("else")) skip_statement(lexer, depth + 1);
  } else if (lexer.accept("while") || lexer.accept("switch")) {
    skip_brackets(lexer);
    skip_statement(lexer, depth + 1);
  } else if (lexer.accept("for")) {
    while (!lexer.accept("in")) skip_token_or_brackets(lexer);
    const bool is_register = !at_opening(lexer);
    skip_token_or_brackets(lexer);
    if (is_register && lexer.at("[")) skip_brackets(lexer);
    skip_statement(lexer, depth + 1);
  } else if (lexer.accept("box") || lexer.at("{")) {
    if (lexer.at("[")) skip_brackets(lexer);
    skip_brackets(lexer);
  } else {
    while (!lexer.accept(";")) skip_token_or_brackets(lexer);
  }
}

void skip_operand(Lexer& lexer, bool stops_at_and) {
  while (!at_closing(lexer) && !lexer.at(";") && !lexer.at(",") && !lexer.at(":") && !lexer.at("||") &&
         !(stops_at_and && lexer.at("&&"))) {
    skip_token_or_brackets(lexer);
  }
}

}  // namespace coset::detail::qasm

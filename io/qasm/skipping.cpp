#include <coset/io/qasm/skipping.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>

namespace coset::detail::qasm {
namespace {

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

void skip_brackets(Lexer& lexer) {
  if (!at_opening(lexer)) lexer.fail_expected("a bracket");
  const Token opening = lexer.take();
  for (std::size_t open = 1; open > 0; lexer.take()) {
    if (lexer.peek().kind == Token::Kind::end) opening.fail("this " + in_quotes(opening.text) + " is not closed");
    open = open + (at_opening(lexer) ? 1 : 0) - (at_closing(lexer) ? 1 : 0);
  }
}

void skip_statement(Lexer& lexer, std::size_t depth) {
  if (depth > max_block_depth) {
    lexer.peek().fail("blocks nest deeper than the limit of " + counted(max_block_depth, "level"));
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

// Passes over tokens that are not to be run. Only their brackets are checked.
#pragma once

#include <coset/io/qasm/lexer.hpp>

#include <cstddef>

namespace coset::detail::qasm {

/// Takes the bracket that comes next, and all up to the one that closes it.
void skip_brackets(Lexer& lexer);

/// Takes one statement or block, which is `depth` deep in others that are being skipped.
void skip_statement(Lexer& lexer, std::size_t depth = 0);

/// Takes an expression, up to a "||", or also up to a "&&" if `stops_at_and`.
void skip_operand(Lexer& lexer, bool stops_at_and);

}  // namespace coset::detail::qasm

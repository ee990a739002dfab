#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/simulation/expression.hpp>

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

namespace coset::detail::qasm {

/// The position of each name among the parameters, or the qubits, of a gate.
using Positions = std::map<std::string_view, std::size_t>;

/// Reads the angles of a gate call, "(pi/2, -theta)", if the next token opens them.
///
/// Throws InputError if one that uses none of `parameters` is not finite.
std::vector<Expression> parse_angles(Lexer& lexer, const Positions& parameters = {});

/// Whether `name` is a constant or a function in an angle.
bool is_built_in_math(std::string_view name);

}  // namespace coset::detail::qasm

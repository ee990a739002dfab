// Conditions on measured bits, in the form that a circuit takes them.
#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/value.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <vector>

namespace coset::detail::qasm {

/// A condition that holds if one of its cases does. No two can hold at once, so a gate under the condition is one gate
/// for each case. With no case it never holds, and with one empty case it always does.
using Cases = std::vector<std::vector<BitValue>>;

/// The two ways out of an `if`.
struct Branches {
  Cases when_true;
  Cases when_false;
  std::vector<std::size_t> bits = {};  ///< that decide between them
  bool is_stale = false;               ///< whether one of those has since been measured again
};

/// Whether `value` is other than 0. `columns` are the bits of the circuit that hold the parities of its table.
Branches branches_on(const Value& value, const std::vector<std::size_t>& columns, const Token& place);

/// Whether all of these bits have these values.
Branches branches_on(const std::vector<BitValue>& wanted);

/// Both conditions at once. Throws InputError at `place` if that has too many cases.
Cases both(const Cases& first, const Cases& second, const Token& place);

}  // namespace coset::detail::qasm

// Whole numbers that depend on measurements, as tables with a value for each outcome.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace coset::detail::qasm {

using Integer = std::int64_t;

/// The exclusive or of one or more bits of the circuit, which are in rising order.
using Parity = std::vector<std::size_t>;

/// Bits that matter only through their exclusive or share a column of the table, so a parity of any length has two
/// values.
struct Outcomes {
  std::vector<Parity> parities;  ///< in rising order
  std::vector<Integer> values;   ///< bit i of an index is the value of `parities[i]`
};

/// `function` of two numbers for each outcome, in as few columns as it needs. Gives nothing if the two together have
/// more columns than a condition of the circuit can.
std::optional<Outcomes> tabulate(const Outcomes& left, const Outcomes& right,
                                 const std::function<Integer(Integer, Integer)>& function);

}  // namespace coset::detail::qasm

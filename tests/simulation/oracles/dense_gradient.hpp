#pragma once

#include <vector>

#include "problem.hpp"

namespace coset::test {

/// Where the way back of a gradient takes the coefficients of the sum from.
enum class WayBack : std::uint8_t {
  remembers,     ///< from a copy that was made on the way forward
  undoes_gates,  ///< from the inverse of each gate, with the weight limit after it
};

/// The gradient in reverse mode, on a list of all strings of a few qubits. The circuit must consist of rotations, and
/// starts from all 0. Of the options, only the weight limit counts.
std::vector<double> dense_gradient(const Problem& problem, WayBack way_back);

}  // namespace coset::test

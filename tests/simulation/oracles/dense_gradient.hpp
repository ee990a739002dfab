#pragma once

#include <vector>

#include "problem.hpp"

namespace coset::test {

/// The gradient in reverse mode, on a list of all strings of a few qubits that it copies before every gate. The circuit
/// must consist of rotations, and starts from all 0. Of the options, only the weight limit counts.
std::vector<double> dense_gradient(const Problem& problem);

}  // namespace coset::test

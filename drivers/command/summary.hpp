// What `coset inspect` tells of a sum.
#pragma once

#include <coset/simulation/pauli_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::command {

/// The terms that act on one number of qubits.
struct WeightClass {
  std::uint64_t weight = 0;
  std::uint64_t terms = 0;
  double norm = 0;     ///< the root of the sum of the squared coefficients
  double largest = 0;  ///< the coefficient of greatest magnitude; of two, the positive one
};

struct Summary {
  PauliSum largest;                   ///< by falling magnitude, and then in the sum's order
  std::vector<WeightClass> spectrum;  ///< by rising weight, without the weights that have no term
};

/// Keeps up to `top` terms. Runs on the host, where the sum is. Kokkos must be running.
Summary summarize(const PauliSum& sum, std::size_t top);

}  // namespace coset::command

// Sums and matrices as `coset sum` and `coset groups` print them. Every number reads back exactly.
#pragma once

#include <coset/simulation/complex_pauli_sum.hpp>

#include <nlohmann/json_fwd.hpp>

#include <cstddef>

#include "backend.hpp"

namespace coset::command {

/// One term a line, as an observable is written, and "0 I" if there is none. A coefficient that is not real is written
/// as Python's complex() reads it: "(0.5-2j) X0".
void print_terms(const ComplexPauliSum& sum);

nlohmann::ordered_json json_of(const ComplexPauliSum& sum);

/// In Matrix Market's coordinate form, with the field `real` if no entry has an imaginary part.
void print_matrix_market(const HostMatrix& matrix);

nlohmann::ordered_json json_of(const HostMatrix& matrix);

}  // namespace coset::command

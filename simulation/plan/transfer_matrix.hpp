// Pauli transfer matrices on one or two qubits, laid out as in ChannelPart.
#pragma once

#include <coset/simulation/channel.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

/// What P -> sum of K^H P K does. Imaginary parts, which are rounding, are left out.
std::vector<double> transfer_matrix_of(std::size_t qubits, std::span<const Channel::Matrix> kraus);

/// Whether no eigenvalue of the Choi matrix, scaled to trace 1, lies under `-tolerance`.
bool is_completely_positive(std::size_t qubits, std::span<const double> transfer, double tolerance);

}  // namespace coset::detail

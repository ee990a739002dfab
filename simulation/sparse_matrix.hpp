// Sums as matrices of Kokkos Kernels. Qubit 0 is the most significant bit of a row or column number, so "X0 Z1" is the
// Kronecker product of X and Z in that order.
#pragma once

#include <coset/core/kokkos_compat.hpp>
#include <coset/simulation/complex_pauli_sum.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>

namespace coset {

template <class Space>
using SparseMatrix = KokkosSparse::CrsMatrix<Kokkos::complex<double>, int,
                                             Kokkos::Device<Space, typename Space::memory_space>, void, std::size_t>;

/// The amplitudes of a state, in the memory of `Space`.
template <class Space>
using Amplitudes = Kokkos::View<Kokkos::complex<double>*, Kokkos::Device<Space, typename Space::memory_space>>;

/// The matrix of `sum` on `qubits` qubits. The columns of a row rise, and no entry is 0. It takes 8 bytes for each row
/// and 20 for each entry, and is the same bit for bit on every space and thread count.
///
/// `space` is as for `propagate`. Throws std::invalid_argument if a term lies outside the qubits or there are more than
/// 30, std::length_error if the matrix would not fit in memory, and std::overflow_error if an entry is not finite.
template <class Space>
SparseMatrix<Space> to_sparse_matrix(const Space& space, const ComplexPauliSum& sum, std::size_t qubits);

/// Writes the product of `matrix` and `state` to `image`, by KokkosSparse::spmv, and waits for it. How that rounds
/// depends on the space. A Kokkos Kernels whose spmv takes no instance runs it on the default instance of `Space`.
///
/// Throws std::invalid_argument if a length does not fit the matrix, or the vectors overlap.
template <class Space>
void apply_matrix(const Space& space, const SparseMatrix<Space>& matrix, const Amplitudes<Space>& state,
                  const Amplitudes<Space>& image) {
  constexpr const char* name = "coset::apply_matrix";
  const auto rows = static_cast<std::size_t>(matrix.numRows());
  const auto columns = static_cast<std::size_t>(matrix.numCols());
  if (state.size() != columns || image.size() != rows) {
    throw std::invalid_argument(std::string(name) + ": the matrix is " + std::to_string(rows) + " by " +
                                std::to_string(columns) + ", but the state has " + std::to_string(state.size()) +
                                " amplitudes and the image " + std::to_string(image.size()));
  }
  if (state.data() < image.data() + rows && image.data() < state.data() + columns) {
    throw std::invalid_argument(std::string(name) + ": the image overlaps the state");
  }
  const Kokkos::complex<double> one = 1;
  const Kokkos::complex<double> zero = 0;
  if constexpr (requires { KokkosSparse::spmv(space, "N", one, matrix, state, zero, image); }) {
    KokkosSparse::spmv(space, "N", one, matrix, state, zero, image);
    detail::fence(space, name);
  } else {
    detail::fence(space, name);
    KokkosSparse::spmv("N", one, matrix, state, zero, image);
    detail::fence(Space(), name);
  }
}

}  // namespace coset

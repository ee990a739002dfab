// The final sum as a sparse matrix, handed to Kokkos Kernels as a user's own code would.
#include <doctest/doctest.h>

#include <coset/core/kokkos_compat.hpp>

#include <KokkosBlas1_dot.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <cmath>

#include "oracles/state_vector.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"

namespace coset::test {
namespace {

using Device = Kokkos::Device<Kokkos::DefaultHostExecutionSpace, Kokkos::HostSpace>;
using Scalar = Kokkos::complex<double>;
using Vector = Kokkos::View<Scalar*, Device>;
using SparseMatrix = KokkosSparse::CrsMatrix<Scalar, int, Device, void, int>;

/// A string has one entry in each row. Entries of different terms may share a column; spmv adds them.
SparseMatrix sparse_matrix_of(const PauliSum& sum, int dimension) {
  const int terms = static_cast<int>(sum.size());
  const SparseMatrix::row_map_type::non_const_type starts("coset::test::starts", dimension + 1);
  const SparseMatrix::index_type::non_const_type columns("coset::test::columns", dimension * terms);
  const SparseMatrix::values_type entries("coset::test::entries", dimension * terms);
  for (int row = 0; row < dimension; ++row) {
    starts(row + 1) = (row + 1) * terms;
    for (int term = 0; term < terms; ++term) {
      int column = row;
      Scalar entry = sum.coefficient(term);
      for (const PauliFactor& factor : sum.string(term)) {
        const double sign = (row >> factor.qubit & 1) == 0 ? 1 : -1;
        if (factor.pauli != Pauli::Z) column ^= 1 << factor.qubit;
        if (factor.pauli != Pauli::X) entry *= factor.pauli == Pauli::Z ? Scalar(sign) : Scalar(0, -sign);
      }
      columns(row * terms + term) = column;
      entries(row * terms + term) = entry;
    }
  }
  return {"coset::test::matrix", dimension, dimension, dimension * terms, entries, starts, columns};
}

TEST_CASE("the final sum has the evolved observable's expectation in a state that is no basis state") {
  constexpr int width = 8;
  constexpr int dimension = 1 << width;
  Random random(1);
  const Circuit circuit = mostly_cliffords(random, width, 24, 2);
  const PauliSum observable = local_observable(random, width, 4);
  const PauliSum sum = public_engines().back()(circuit, observable).sum.to_pauli_sum();
  CHECK(sum.size() > 200);

  const StateVector state(width, random);
  const Vector vector("coset::test::state", dimension);
  const Vector image("coset::test::image", dimension);
  for (int row = 0; row < dimension; ++row) vector(row) = state.amplitudes()[row];
  KokkosSparse::spmv("N", Scalar(1), sparse_matrix_of(sum, dimension), vector, Scalar(0), image);
  const Scalar expectation = KokkosBlas::dot(vector, image);

  CHECK(std::abs(expectation.real() - StateVector(state).apply(circuit).expectation(observable)) < 1e-10);
  CHECK(std::abs(expectation.imag()) < 1e-12);
}

}  // namespace
}  // namespace coset::test

// Writes the matrix of a sum, a row for each thread.
#pragma once

#include <coset/simulation/algebra/matrix_plan.hpp>
#include <coset/simulation/algebra/staging.hpp>
#include <coset/simulation/sparse_matrix.hpp>

#include <cfloat>
#include <cmath>
#include <stdexcept>

namespace coset::detail {

struct CountEntries {
  MatrixRows rows;
  std::size_t* lengths;
  int* overflowed;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    std::size_t count = 0;
    rows.for_each_entry(static_cast<std::uint32_t>(row), [&](std::uint32_t /*column*/, ComplexParts value) {
      if (fabs(value.real) > DBL_MAX || fabs(value.imag) > DBL_MAX) Kokkos::atomic_exchange(overflowed, 1);
      ++count;
    });
    lengths[row] = count;
  }
};

struct WriteEntries {
  MatrixRows rows;
  const std::size_t* starts;
  int* columns;
  Kokkos::complex<double>* values;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    std::size_t at = starts[row];
    rows.for_each_entry(static_cast<std::uint32_t>(row), [&](std::uint32_t column, ComplexParts value) {
      columns[at] = static_cast<int>(column);
      values[at++] = Kokkos::complex<double>(value.real, value.imag);
    });
  }
};

template <class Space>
SparseMatrix<Space> build_matrix(const Space& space, const MatrixPlan& plan, std::size_t qubits) {
  using Matrix = SparseMatrix<Space>;
  const std::size_t size = std::size_t{1} << qubits;
  Staging<Space> staging(space, {}, "the matrix on " + std::to_string(qubits) + " qubits");
  const auto require = [&](double entries) {
    staging.require(static_cast<double>(size * sizeof(std::size_t)) + entries * (sizeof(int) + sizeof(ComplexParts)));
  };
  const auto uninitialized = [&](const char* label) {
    return Kokkos::view_alloc(space, Kokkos::WithoutInitializing, std::string(label));
  };

  require(plan.least_entries);
  const MatrixRows rows{staging.upload(plan.terms), staging.upload(plan.nodes),
                        static_cast<std::uint32_t>(plan.nodes.size() - 1)};
  const typename Matrix::row_map_type::non_const_type starts(uninitialized("coset::SparseMatrix::starts"), size + 1);
  constexpr const char* counting = "coset::algebra::count_entries";
  int* const overflowed = staging.template allocate<int>(1);
  for_each_index(space, counting, 1, Fill<int>{overflowed, 0});
  for_each_row(space, counting, size, plan.terms.size(), CountEntries{rows, starts.data() + 1, overflowed});
  if (read_back(space, counting, overflowed) != 0) {
    throw std::overflow_error("an entry of the matrix is too large for a double");
  }
  const std::size_t entries = lengths_to_starts(space, starts.data(), size);

  require(static_cast<double>(entries));
  const typename Matrix::index_type::non_const_type columns(uninitialized("coset::SparseMatrix::columns"), entries);
  const typename Matrix::values_type values(uninitialized("coset::SparseMatrix::values"), entries);
  for_each_row(space, "coset::algebra::write_entries", size, plan.terms.size(),
               WriteEntries{rows, starts.data(), columns.data(), values.data()});
  fence(space, "coset::to_sparse_matrix");
  return {"coset::SparseMatrix", static_cast<int>(size), static_cast<int>(size), entries, values, starts, columns};
}

}  // namespace coset::detail

// Arithmetic on sums. docs/sums.md is its manual.
#pragma once

#include <coset/simulation/complex_pauli_sum.hpp>
#include <coset/simulation/pauli_sum.hpp>

#include <complex>

namespace coset {

// The operators work term by term, keep the order, and merge nothing: `a + b` holds the terms of `a`, then those of
// `b`. They throw std::invalid_argument if a coefficient would not be finite.

PauliSum operator+(PauliSum left, const PauliSum& right);
PauliSum operator-(PauliSum left, const PauliSum& right);
PauliSum operator*(double factor, const PauliSum& sum);

ComplexPauliSum operator+(ComplexPauliSum left, const ComplexPauliSum& right);
ComplexPauliSum operator-(ComplexPauliSum left, const ComplexPauliSum& right);
ComplexPauliSum operator*(std::complex<double> factor, const ComplexPauliSum& sum);

// The functions below run on `space`, which is as for `propagate`, and are finished on return. Their results are the
// same, bit for bit, on every space and thread count. Strings may repeat in their arguments. A sum that they return has
// distinct strings, in the order of first appearance, and no coefficient of 0.
//
// They throw std::length_error if the work would not fit in memory, and std::overflow_error if a number in the result
// would not be finite.

/// The same operator with equal strings summed.
template <class Space>
PauliSum merge_terms(const Space& space, const PauliSum& sum);
template <class Space>
ComplexPauliSum merge_terms(const Space& space, const ComplexPauliSum& sum);

/// The operator product. The square of a real sum has imaginary parts of exactly 0.
template <class Space>
ComplexPauliSum multiply(const Space& space, const ComplexPauliSum& left, const ComplexPauliSum& right);

/// left right - right left. For real sums, the real parts are exactly 0.
template <class Space>
ComplexPauliSum commutator(const Space& space, const ComplexPauliSum& left, const ComplexPauliSum& right);

/// The sum over strings of conj(left's coefficient) times right's. On n qubits that is Tr(adjoint(left) right) / 2^n.
template <class Space>
double overlap(const Space& space, const PauliSum& left, const PauliSum& right);
template <class Space>
std::complex<double> overlap(const Space& space, const ComplexPauliSum& left, const ComplexPauliSum& right);

/// Norms of the coefficients, once equal strings are summed.
struct SumNorms {
  double l1 = 0;  ///< the sum of their magnitudes, which no eigenvalue exceeds
  double l2 = 0;  ///< the root of the sum's overlap with itself
};

template <class Space>
SumNorms norms(const Space& space, const PauliSum& sum);
template <class Space>
SumNorms norms(const Space& space, const ComplexPauliSum& sum);

}  // namespace coset

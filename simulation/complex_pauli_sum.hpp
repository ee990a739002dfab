#pragma once

#include <coset/simulation/pauli_sum.hpp>

#include <complex>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace coset {

/// A PauliSum with complex coefficients, such as the product of two real sums.
class ComplexPauliSum {
 public:
  ComplexPauliSum() = default;

  /// Every real sum is a complex one.
  ComplexPauliSum(PauliSum real);  // NOLINT(google-explicit-constructor)

  /// For example `ComplexPauliSum{{"X0", 0.5}, {"Y0", 0.5i}}`.
  ComplexPauliSum(std::initializer_list<std::pair<std::string_view, std::complex<double>>> terms);

  /// Appends a term. Throws std::invalid_argument as PauliSum::add does.
  ComplexPauliSum& add(const PauliString& string, std::complex<double> coefficient = 1);
  ComplexPauliSum& add(PauliStringView string, std::complex<double> coefficient = 1);

  std::size_t size() const { return real_.size(); }
  bool empty() const { return real_.empty(); }
  PauliStringView string(std::size_t term) const { return real_.string(term); }
  std::complex<double> coefficient(std::size_t term) const { return {real_.coefficient(term), imaginary_.at(term)}; }
  std::size_t qubits() const { return real_.qubits(); }

  /// The real sums A and B for which this is A + iB, each without its zeros.
  PauliSum real() const;
  PauliSum imag() const;

  /// `real()`, after a check that nothing is lost: throws std::domain_error, naming the term, if the imaginary part of
  /// a coefficient exceeds `tolerance` in magnitude. Terms are checked as they stand, so merge equal strings first.
  PauliSum to_real(double tolerance = 0) const;

  /// The Hermitian conjugate.
  ComplexPauliSum adjoint() const;

  /// Whether both hold the same terms in the same order.
  friend bool operator==(const ComplexPauliSum&, const ComplexPauliSum&) = default;

 private:
  PauliSum real_;  // all strings, also those whose real part is zero
  std::vector<double> imaginary_;
};

}  // namespace coset

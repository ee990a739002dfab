// The built-in gates as textbook matrices. Nothing here knows how Coset lowers them.
#pragma once

#include <coset/simulation/circuit.hpp>

#include <complex>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace coset::test {

using Complex = std::complex<double>;

/// Rows of a square matrix. A gate's first qubit is the most significant bit of an index.
using Matrix = std::vector<std::vector<Complex>>;

Matrix scaled(Complex factor, Matrix matrix);
Matrix product(const Matrix& left, const Matrix& right);
Matrix adjoint(const Matrix& matrix);

/// The tensor product of `paulis`.
Matrix pauli_matrix(std::span<const Pauli> paulis);

/// Of a built-in gate or a rotation.
Matrix gate_matrix(const GateView& gate);

/// `vector` after `matrix` has acted on these bits of its index.
std::vector<Complex> applied(const Matrix& matrix, std::span<const Qubit> bits, const std::vector<Complex>& vector);

struct TextbookGate {
  std::size_t qubits = 0;
  std::size_t angles = 0;
  std::function<Matrix(std::span<const double>)> matrix;
};

/// Every built-in gate, by name.
const std::map<std::string, TextbookGate, std::less<>>& textbook_gates();

}  // namespace coset::test

#include "gate_matrices.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace coset::test {
namespace {

using Angles = std::span<const double>;
using std::numbers::pi;

constexpr Complex i(0, 1);
constexpr double root_half = std::numbers::sqrt2 / 2;

Complex phase(double angle) { return std::polar(1.0, angle); }

Matrix zeros(std::size_t size) { return Matrix(size, std::vector<Complex>(size)); }

Matrix identity(std::size_t size) {
  Matrix result = zeros(size);
  for (std::size_t row = 0; row < size; ++row) result[row][row] = 1;
  return result;
}

Matrix sum(Matrix left, const Matrix& right) {
  for (std::size_t row = 0; row < left.size(); ++row) {
    for (std::size_t column = 0; column < left.size(); ++column) left[row][column] += right[row][column];
  }
  return left;
}

Matrix tensor(const Matrix& left, const Matrix& right) {
  const std::size_t inner = right.size();
  Matrix result = zeros(left.size() * inner);
  for (std::size_t row = 0; row < result.size(); ++row) {
    for (std::size_t column = 0; column < result.size(); ++column) {
      result[row][column] = left[row / inner][column / inner] * right[row % inner][column % inner];
    }
  }
  return result;
}

/// `if_zero` on the other qubits where a new first qubit is 0, and `if_one` where it is 1.
Matrix selected(const Matrix& if_zero, const Matrix& if_one) {
  return sum(tensor({{1, 0}, {0, 0}}, if_zero), tensor({{0, 0}, {0, 1}}, if_one));
}

Matrix controlled(Matrix target, int controls = 1) {
  for (int control = 0; control < controls; ++control) target = selected(identity(target.size()), target);
  return target;
}

/// exp(-i angle axis / 2), for an axis that squares to one.
Matrix rotation(const Matrix& axis, double angle) {
  return sum(scaled(std::cos(angle / 2), identity(axis.size())), scaled(-i * std::sin(angle / 2), axis));
}

Matrix x() { return {{0, 1}, {1, 0}}; }
Matrix y() { return {{0, -i}, {i, 0}}; }
Matrix z() { return {{1, 0}, {0, -1}}; }
Matrix h() { return {{root_half, root_half}, {root_half, -root_half}}; }
Matrix sx() { return scaled(0.5, {{1.0 + i, 1.0 - i}, {1.0 - i, 1.0 + i}}); }
Matrix p(double angle) { return {{1, 0}, {0, phase(angle)}}; }
Matrix swap() { return {{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}}; }

Matrix u(double theta, double phi, double lambda) {
  const double c = std::cos(theta / 2);
  const double s = std::sin(theta / 2);
  return {{c, -phase(lambda) * s}, {phase(phi) * s, phase(phi + lambda) * c}};
}

std::size_t qubits_of(const Matrix& matrix) { return static_cast<std::size_t>(std::countr_zero(matrix.size())); }

TextbookGate fixed(const Matrix& matrix) {
  return {qubits_of(matrix), 0, [matrix](Angles) { return matrix; }};
}

TextbookGate rotation_about(const Matrix& axis) {
  return {qubits_of(axis), 1, [axis](Angles a) { return rotation(axis, a[0]); }};
}

TextbookGate with_control(const TextbookGate& gate) {
  return {gate.qubits + 1, gate.angles, [gate](Angles a) { return controlled(gate.matrix(a)); }};
}

std::map<std::string, TextbookGate, std::less<>> make_gates() {
  const TextbookGate general{1, 3, [](Angles a) { return u(a[0], a[1], a[2]); }};
  const TextbookGate phase_shift{1, 1, [](Angles a) { return p(a[0]); }};
  const auto in_plane = [](double phi) { return sum(scaled(std::cos(phi), x()), scaled(std::sin(phi), y())); };
  return {
      {"U", general},
      {"u", general},
      {"u3", general},
      {"u2", {1, 2, [](Angles a) { return u(pi / 2, a[0], a[1]); }}},
      {"u1", phase_shift},
      {"p", phase_shift},
      {"u0", {1, 1, [](Angles) { return identity(2); }}},
      {"id", fixed(identity(2))},
      {"x", fixed(x())},
      {"y", fixed(y())},
      {"z", fixed(z())},
      {"h", fixed(h())},
      {"s", fixed(p(pi / 2))},
      {"sdg", fixed(p(-pi / 2))},
      {"t", fixed(p(pi / 4))},
      {"tdg", fixed(p(-pi / 4))},
      {"sx", fixed(sx())},
      {"sxdg", fixed(adjoint(sx()))},
      {"rx", rotation_about(x())},
      {"ry", rotation_about(y())},
      {"rz", rotation_about(z())},
      {"r", {1, 2, [=](Angles a) { return rotation(in_plane(a[1]), a[0]); }}},
      {"CX", fixed(controlled(x()))},
      {"cx", fixed(controlled(x()))},
      {"cy", fixed(controlled(y()))},
      {"cz", fixed(controlled(z()))},
      {"ch", fixed(controlled(h()))},
      {"cs", fixed(controlled(p(pi / 2)))},
      {"csdg", fixed(controlled(p(-pi / 2)))},
      {"csx", fixed(controlled(sx()))},
      {"swap", fixed(swap())},
      {"iswap", fixed({{1, 0, 0, 0}, {0, 0, i, 0}, {0, i, 0, 0}, {0, 0, 0, 1}})},
      {"dcx", fixed({{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}, {0, 1, 0, 0}})},
      {"ecr", fixed(scaled(root_half, {{0, 0, 1, i}, {0, 0, i, 1}, {1, -i, 0, 0}, {-i, 1, 0, 0}}))},
      {"crx", with_control(rotation_about(x()))},
      {"cry", with_control(rotation_about(y()))},
      {"crz", with_control(rotation_about(z()))},
      {"cu1", with_control(phase_shift)},
      {"cp", with_control(phase_shift)},
      {"cu3", with_control(general)},
      {"cu", {2, 4, [](Angles a) { return controlled(scaled(phase(a[3]), u(a[0], a[1], a[2]))); }}},
      {"rxx", rotation_about(tensor(x(), x()))},
      {"ryy", rotation_about(tensor(y(), y()))},
      {"rzz", rotation_about(tensor(z(), z()))},
      {"rzx", rotation_about(tensor(z(), x()))},
      {"ccx", fixed(controlled(x(), 2))},
      {"ccz", fixed(controlled(z(), 2))},
      {"cswap", fixed(controlled(swap()))},
      {"rccx", fixed(controlled(selected(z(), y())))},
      {"c3x", fixed(controlled(x(), 3))},
      {"c3sqrtx", fixed(controlled(sx(), 3))},
      {"rc3x", fixed(controlled(scaled(i, selected(z(), y())), 2))},
      {"c4x", fixed(controlled(x(), 4))},
  };
}

}  // namespace

Matrix scaled(Complex factor, Matrix matrix) {
  for (auto& row : matrix) {
    for (Complex& entry : row) entry *= factor;
  }
  return matrix;
}

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result = zeros(left.size());
  for (std::size_t row = 0; row < left.size(); ++row) {
    for (std::size_t column = 0; column < left.size(); ++column) {
      for (std::size_t k = 0; k < left.size(); ++k) result[row][column] += left[row][k] * right[k][column];
    }
  }
  return result;
}

Matrix adjoint(const Matrix& matrix) {
  Matrix result = matrix;
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    for (std::size_t column = 0; column < matrix.size(); ++column) result[row][column] = std::conj(matrix[column][row]);
  }
  return result;
}

Matrix pauli_matrix(std::span<const Pauli> paulis) {
  const std::map<Pauli, Matrix> matrices{{Pauli::I, identity(2)}, {Pauli::X, x()}, {Pauli::Y, y()}, {Pauli::Z, z()}};
  Matrix result = identity(1);
  for (const Pauli pauli : paulis) result = tensor(result, matrices.at(pauli));
  return result;
}

Matrix gate_matrix(const GateView& gate) {
  if (gate.name == "rotation") return rotation(pauli_matrix(gate.axis), gate.angles[0]);
  return textbook_gates().at(std::string(gate.name)).matrix(gate.angles);
}

std::vector<Complex> applied(const Matrix& matrix, std::span<const Qubit> bits, const std::vector<Complex>& vector) {
  std::vector<std::size_t> offsets{0};  // in the vector, of each row of the matrix
  for (std::size_t position = bits.size(); position-- > 0;) {
    for (std::size_t row = 0, rows = offsets.size(); row < rows; ++row) {
      offsets.push_back(offsets[row] | std::size_t{1} << bits[position]);
    }
  }
  std::vector<Complex> result(vector.size());
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    for (std::size_t column = 0; column < offsets.size(); ++column) {
      const Complex entry = matrix[row][column];
      if (entry == 0.0) continue;
      for (std::size_t base = 0; base < result.size(); ++base) {
        if ((base & offsets.back()) == 0) result[base | offsets[row]] += entry * vector[base | offsets[column]];
      }
    }
  }
  return result;
}

const std::map<std::string, TextbookGate, std::less<>>& textbook_gates() {
  static const auto gates = make_gates();
  return gates;
}

}  // namespace coset::test

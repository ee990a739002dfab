#include "dense_gradient.hpp"

#include <cmath>
#include <numeric>

namespace coset::test {
namespace {

/// A coefficient for each string. Digit q of a string's number, in base 4, is 0 to 3 for I, X, Y and Z on qubit q.
using Coefficients = std::vector<double>;

std::size_t digit_of(Pauli pauli) { return pauli == Pauli::X ? 1 : (pauli == Pauli::Y ? 2 : 3); }

/// A named rotation spells its axis, as "rzx" does, but for "p".
std::size_t axis_digit(const GateView& gate, std::size_t i) {
  if (!gate.axis.empty()) return digit_of(gate.axis[i]);
  return gate.name == "p" ? 3 : 1 + gate.name[1 + i] - 'x';
}

/// How fast a sum changes with the angle of a rotation about G: each string Q that anticommutes with G gives i G Q.
Coefficients rate_of_change(const GateView& gate, const Coefficients& sum) {
  Coefficients rate(sum.size());
  for (std::size_t string = 0; string < sum.size(); ++string) {
    std::size_t product = string;
    std::size_t power_of_i = 1;
    for (std::size_t i = 0; i < gate.qubits.size(); ++i) {
      const std::size_t left = axis_digit(gate, i);
      const std::size_t right = string >> 2 * gate.qubits[i] & 3;
      product ^= left << 2 * gate.qubits[i];
      if (right != 0 && right != left) power_of_i += right == left % 3 + 1 ? 1 : 3;  // X Y = i Z
    }
    if (power_of_i % 2 == 0) rate[product] = power_of_i % 4 == 0 ? sum[string] : -sum[string];
  }
  return rate;
}

Coefficients rotated(const GateView& gate, double angle, Coefficients sum, std::size_t max_weight) {
  const Coefficients rate = rate_of_change(gate, sum);
  const Coefficients negated_movers = rate_of_change(gate, rate);
  for (std::size_t string = 0; string < sum.size(); ++string) {
    sum[string] += std::sin(angle) * rate[string] + (1 - std::cos(angle)) * negated_movers[string];
    std::size_t weight = 0;
    for (std::size_t rest = string; rest != 0; rest /= 4) weight += rest % 4 != 0 ? 1 : 0;
    if (weight > max_weight) sum[string] = 0;
  }
  return sum;
}

}  // namespace

std::vector<double> dense_gradient(const Problem& problem) {
  const Circuit& circuit = problem.noisy.circuit;
  const std::size_t max_weight = problem.options.max_weight.value_or(circuit.qubits());
  Coefficients sum(std::size_t{1} << 2 * circuit.qubits());
  for (std::size_t term = 0; term < problem.observable.size(); ++term) {
    std::size_t string = 0;
    for (const auto [qubit, pauli] : problem.observable.string(term)) string |= digit_of(pauli) << 2 * qubit;
    sum[string] += problem.observable.coefficient(term);
  }
  std::vector<Coefficients> before(circuit.size());
  for (std::size_t gate = circuit.size(); gate-- > 0;) {
    before[gate] = sum;
    sum = rotated(circuit[gate], circuit[gate].angles[0], sum, max_weight);
  }

  Coefficients adjoint(sum.size());
  for (std::size_t string = 0; string < sum.size(); ++string) {
    const bool is_diagonal = ((string ^ string >> 1) & 0x5555555555555555) == 0;
    adjoint[string] = is_diagonal ? 1 : 0;
  }
  std::vector<double> gradient;
  for (std::size_t position = 0; position < circuit.size(); ++position) {
    const GateView gate = circuit[position];
    sum = rotated(gate, gate.angles[0], before[position], circuit.qubits());
    const Coefficients rate = rate_of_change(gate, sum);
    gradient.push_back(std::inner_product(rate.begin(), rate.end(), adjoint.begin(), 0.0));
    adjoint = rotated(gate, -gate.angles[0], adjoint, max_weight);
  }
  return gradient;
}

}  // namespace coset::test

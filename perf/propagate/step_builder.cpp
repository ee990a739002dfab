#include "step_builder.hpp"

#include <numbers>
#include <string>

namespace coset::perf {

StepBuilder::StepBuilder(std::size_t qubits) : step_{Circuit(qubits), {}, {}} {
  // qelib1.inc has no ryy, so exported files define it.
  const GateCall turn{"rz", {1}, {Expression::parameter(0)}};
  const GateCall cx{"cx", {0, 1}};
  step_.circuit.define({"ryy", {2, 1}, {{"sx", {0}}, {"sx", {1}}, cx, turn, cx, {"sxdg", {0}}, {"sxdg", {1}}}});
}

void StepBuilder::rotate(std::string_view letters, const std::vector<Qubit>& qubits, double angle) {
  step_.gates.push_back({std::string(letters), qubits, angle});
  list_rotation(letters, qubits, angle);
  if (letters.size() > 2 || letters.front() != letters.back()) {
    write_ladder(letters, qubits, angle);
  } else {
    const auto lower_case = static_cast<char>(letters.front() - 'X' + 'x');
    step_.circuit.add('r' + std::string(letters.size(), lower_case), qubits, {angle});
  }
}

void StepBuilder::cx(Qubit control, Qubit target) {
  constexpr double quarter_turn = std::numbers::pi / 2;
  step_.circuit.add("cx", {control, target});
  step_.gates.push_back({"CX", {control, target}});
  list_rotation("Z", {control}, quarter_turn);
  list_rotation("X", {target}, quarter_turn);
  list_rotation("ZX", {control, target}, -quarter_turn);
}

void StepBuilder::list_rotation(std::string_view letters, const std::vector<Qubit>& qubits, double angle) {
  std::vector<PauliFactor> factors(letters.size());
  for (std::size_t k = 0; k < letters.size(); ++k) {
    factors[k] = {qubits[k], static_cast<Pauli>(std::string_view("IXZY").find(letters[k]))};
  }
  step_.rotations.push_back({PauliString(factors), angle});
}

void StepBuilder::write_ladder(std::string_view letters, const std::vector<Qubit>& qubits, double angle) {
  Circuit& circuit = step_.circuit;
  const auto change_basis = [&](std::string_view for_y) {
    for (std::size_t k = 0; k < letters.size(); ++k) {
      if (letters[k] != 'Z') circuit.add(letters[k] == 'X' ? "h" : for_y, {qubits[k]});
    }
  };
  change_basis("sx");
  for (std::size_t k = 1; k < qubits.size(); ++k) circuit.add("cx", {qubits[k - 1], qubits[k]});
  circuit.add("rz", {qubits.back()}, {angle});
  for (std::size_t k = qubits.size() - 1; k > 0; --k) circuit.add("cx", {qubits[k - 1], qubits[k]});
  change_basis("sxdg");
}

}  // namespace coset::perf

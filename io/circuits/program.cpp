#include <coset/io/circuits/program.hpp>

#include <coset/io/text/scanner.hpp>
#include <coset/simulation/model/gate_checks.hpp>

#include <utility>
#include <vector>

namespace coset::detail {

GateCall rotation_call(std::string_view axis, Expression angle) {
  GateCall call{std::string(rotation_name), {}, {std::move(angle)}};
  for (std::size_t qubit = 0; qubit < axis.size(); ++qubit) {
    if (axis[qubit] == 'I') continue;
    call.qubits.push_back(static_cast<Qubit>(qubit));
    call.axis.push_back(pauli_of(axis[qubit]).value());
  }
  return call;
}

void Program::define(const GateDefinition& definition) {
  circuit.define(definition);
  definitions_.emplace(definition.name, Definition{definition, circuit.size(), definitions_.size()});
}

void Program::walk(const std::function<bool(const PlacedGate&)>& visit) const {
  for (std::size_t position = 0; position < circuit.size(); ++position) {
    const GateView view = circuit[position];
    visit_gate({position, view.name, view.qubits, view.angles, false, view.axis}, definitions_.size(), visit);
  }
}

// Only the first `definitions` can give the gate its meaning.
void Program::visit_gate(PlacedGate gate, std::size_t definitions,
                         const std::function<bool(const PlacedGate&)>& visit) const {
  const auto found = definitions_.find(gate.name);
  gate.is_defined = gate.axis.empty() && found != definitions_.end() && found->second.gates_before <= gate.position &&
                    found->second.definitions_before < definitions;
  if (!visit(gate) || !gate.is_defined) return;
  std::vector<Qubit> qubits;
  std::vector<double> angles;
  for (const GateCall& call : found->second.written.body) {
    qubits.clear();
    angles.clear();
    for (const Qubit qubit : call.qubits) qubits.push_back(gate.qubits[qubit]);
    for (const Expression& angle : call.angles) angles.push_back(angle.evaluate(gate.angles));
    visit_gate({gate.position, call.name, qubits, angles, false, call.axis}, found->second.definitions_before, visit);
  }
}

}  // namespace coset::detail

#include <coset/io/circuits/program.hpp>

#include <vector>

namespace coset::detail {

void Program::define(const GateDefinition& definition) {
  circuit.define(definition);
  definitions_.emplace(definition.name, Definition{definition, circuit.size(), definitions_.size()});
}

void Program::walk(const std::function<bool(const PlacedGate&)>& visit) const {
  for (std::size_t position = 0; position < circuit.size(); ++position) {
    const GateView view = circuit[position];
    const auto found = definitions_.find(view.name);
    const PlacedGate gate{position,
                          view.name,
                          view.qubits,
                          view.angles,
                          view.axis.empty() && found != definitions_.end() && found->second.gates_before <= position,
                          view.axis};
    if (visit(gate) && gate.is_defined) enter(gate, found->second, visit);
  }
}

void Program::enter(const PlacedGate& gate, const Definition& definition,
                    const std::function<bool(const PlacedGate&)>& visit) const {
  std::vector<Qubit> qubits;
  std::vector<double> angles;
  for (const GateCall& call : definition.written.body) {
    qubits.clear();
    angles.clear();
    for (const Qubit qubit : call.qubits) qubits.push_back(gate.qubits[qubit]);
    for (const Expression& angle : call.angles) angles.push_back(angle.evaluate(gate.angles));
    const auto found = definitions_.find(call.name);
    const PlacedGate inner{gate.position,
                           call.name,
                           qubits,
                           angles,
                           call.axis.empty() && found != definitions_.end() &&
                               found->second.definitions_before < definition.definitions_before,
                           call.axis};
    if (visit(inner) && inner.is_defined) enter(inner, found->second, visit);
  }
}

}  // namespace coset::detail

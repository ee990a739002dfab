#include <coset/simulation/plan/built_in_gates.hpp>
#include <coset/simulation/plan/lowering.hpp>
#include <coset/simulation/plan/single_rotation.hpp>

#include <vector>

namespace coset::detail {

class CircuitLowering {
 public:
  CircuitLowering(const Circuit& circuit, GateList& out) : circuit_(circuit), out_(out) {}

  void lower_all(QubitNumbering& numbering) {
    std::vector<Qubit> qubits;
    for (std::size_t gate = 0; gate < circuit_.size(); ++gate) {
      const GateView written = circuit_[gate];
      qubits.clear();
      for (const Qubit qubit : written.qubits) qubits.push_back(numbering.number(qubit));
      out_.set_source(gate);
      lower_gate(circuit_.gates_[gate].meaning, qubits, written.angles);
    }
  }

 private:
  using Meaning = Circuit::Meaning;

  void lower_gate(Meaning meaning, std::span<const Qubit> qubits, std::span<const double> angles) {
    switch (meaning.kind) {
      case Meaning::Kind::built_in:
        return built_in_gates()[meaning.index].lower({out_, qubits, angles});
      case Meaning::Kind::defined:
        return lower_body(circuit_.definitions_[meaning.index], qubits, angles);
      case Meaning::Kind::rotation:
        return lower_rotation(meaning.index, qubits, angles[0]);
    }
  }

  void lower_rotation(std::size_t first_letter, std::span<const Qubit> qubits, double angle) {
    std::vector<PauliFactor> axis;
    axis.reserve(qubits.size());
    for (const Qubit qubit : qubits) axis.push_back({qubit, circuit_.axes_[first_letter + axis.size()]});
    out_.rotate(axis, angle);
  }

  void lower_body(const Circuit::Definition& definition, std::span<const Qubit> qubits,
                  std::span<const double> angles) {
    const std::size_t first = out_.size();
    std::vector<Qubit> inner_qubits;
    std::vector<double> inner_angles;
    for (std::size_t line = 0; line < definition.meanings.size(); ++line) {
      const GateCall& call = definition.written.body[line];
      inner_qubits.clear();
      inner_angles.clear();
      for (const Qubit position : call.qubits) inner_qubits.push_back(qubits[position]);
      for (const Expression& angle : call.angles) inner_angles.push_back(angle.evaluate(angles));
      lower_gate(definition.meanings[line], inner_qubits, inner_angles);
    }
    collapse_to_single_rotation(out_, first, qubits);
  }

  const Circuit& circuit_;
  GateList& out_;
};

GateList lower(const Circuit& circuit, QubitNumbering& numbering) {
  GateList gates;
  CircuitLowering(circuit, gates).lower_all(numbering);
  return gates;
}

}  // namespace coset::detail

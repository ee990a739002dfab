#include <coset/simulation/compile/gate_position.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

const MeteredVector<Segment>& segments_of(const CircuitPlan& circuit) { return circuit.stages[0].forward; }

/// Whether the gate that the sum meets after `gates_done` others is folded into an operation.
bool is_operation(const GateList& gates, std::size_t gates_done) {
  const LoweredGate& gate = gates[gates.size() - 1 - gates_done];
  return !gate.is_clifford() && gate.weight > 0;
}

}  // namespace

GatePosition GatePosition::before(const CircuitPlan& circuit, std::size_t segment, std::size_t operation) {
  std::size_t gates_done = segments_of(circuit)[segment].gates_before;
  for (std::size_t passed = 0;; ++gates_done) {
    if (is_operation(circuit.gates, gates_done) && passed++ == operation) return {gates_done, segment, operation};
  }
}

GatePosition GatePosition::end_of(const CircuitPlan& circuit) {
  return {circuit.gates.size(), segments_of(circuit).size(), 0};
}

std::optional<GatePosition> GatePosition::after(const CircuitPlan& circuit, std::size_t gates_done) {
  if (gates_done == 0) return GatePosition{};
  if (gates_done == circuit.gates.size()) return end_of(circuit);
  if (gates_done > circuit.gates.size() || !is_operation(circuit.gates, gates_done)) return std::nullopt;
  const MeteredVector<Segment>& segments = segments_of(circuit);
  const auto segment = std::ranges::upper_bound(segments, gates_done, {}, &Segment::gates_before) - 1;
  GatePosition position{gates_done, static_cast<std::size_t>(segment - segments.begin()), 0};
  for (std::size_t gate = segment->gates_before; gate < gates_done; ++gate) {
    position.operation += is_operation(circuit.gates, gate) ? 1 : 0;
  }
  return position;
}

Segment GatePosition::pending_cliffords(const CircuitPlan& circuit, bool undo) const {
  if (segment == segments_of(circuit).size()) return {};
  const GateList& gates = circuit.gates;
  const std::size_t begin = gates.size() - gates_done;
  const std::size_t end = gates.size() - segments_of(circuit)[segment].gates_before;
  using enum CliffordFrame::Conjugation;
  CliffordFrame frame;
  for (std::size_t i = 0; i < end - begin; ++i) {
    const std::size_t gate = undo ? end - 1 - i : begin + i;
    if (gates[gate].is_clifford()) frame.precede_with(gates, gate, undo ? schrodinger : heisenberg);
  }
  return {{}, frame.to_map()};
}

std::size_t GatePosition::operations_left_in_segment(const CircuitPlan& circuit) const {
  return segment == segments_of(circuit).size() ? 0 : segments_of(circuit)[segment].operations.size() - operation;
}

std::size_t GatePosition::counted_operations(const CircuitPlan& circuit) const {
  const MeteredVector<Segment>& segments = segments_of(circuit);
  std::size_t count = 0;
  for (std::size_t at = 0; at <= segment && at < segments.size(); ++at) {
    const std::span<const Operation> all = segments[at].operations;
    for (const Operation& done : at < segment ? all : all.first(operation)) count += done.is_pauli_noise() ? 0 : 1;
  }
  return count;
}

}  // namespace coset::detail

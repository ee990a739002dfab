#include "interleaving.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "step_builder.hpp"

namespace coset::perf {

Step interleave(const Step& step, std::size_t steps) {
  const std::size_t qubits = step.circuit.qubits();
  std::vector<Gate> nodes(qubits);  // a qubit's start has no letters
  for (Qubit qubit = 0; qubit < qubits; ++qubit) nodes[qubit].qubits = {qubit};
  for (std::size_t copy = 0; copy < steps; ++copy) nodes.insert(nodes.end(), step.gates.begin(), step.gates.end());
  std::vector<std::deque<std::size_t>> waiting(qubits);
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const Qubit qubit : nodes[node].qubits) waiting[qubit].push_back(node);
  }

  std::map<std::vector<Qubit>, std::size_t> ready;
  for (Qubit qubit = 0; qubit < qubits; ++qubit) ready[{qubit}] = qubit;
  StepBuilder builder(qubits);
  while (!ready.empty()) {
    const Gate& gate = nodes[ready.extract(ready.begin()).mapped()];
    if (!gate.letters.empty()) builder.rotate(gate.letters, gate.qubits, gate.angle);
    for (const Qubit qubit : gate.qubits) waiting[qubit].pop_front();
    for (const Qubit qubit : gate.qubits) {
      if (waiting[qubit].empty()) continue;
      const std::size_t next = waiting[qubit].front();
      const auto is_first_on = [&](Qubit other) { return waiting[other].front() == next; };
      if (std::ranges::all_of(nodes[next].qubits, is_first_on)) ready[nodes[next].qubits] = next;
    }
  }
  return builder.finish();
}

}  // namespace coset::perf

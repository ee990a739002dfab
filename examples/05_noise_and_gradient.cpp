// Lowers the energy of a noisy variational circuit by gradient descent.
#include <Kokkos_Core.hpp>
#include <coset/simulation/gradient.hpp>

#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace space;

  // An Ising chain in a transverse field.
  constexpr coset::Qubit qubits = 20;
  using coset::Pauli;
  coset::PauliSum energy;
  for (coset::Qubit q = 0; q < qubits; ++q) {
    energy.add(coset::PauliString({{q, Pauli::X}}), -1);
    if (q + 1 < qubits) energy.add(coset::PauliString({{q, Pauli::Z}, {q + 1, Pauli::Z}}), -1);
  }

  // Many gates share each of two parameters. Both start at 0, where the circuit does nothing.
  coset::Circuit circuit(qubits);
  const coset::Expression tilt = circuit.add_parameter("tilt", 0);
  const coset::Expression bond = circuit.add_parameter("bond", 0);
  for (coset::Qubit q = 0; q < qubits; ++q) circuit.add("ry", {q}, {tilt});
  for (coset::Qubit q = 0; q + 1 < qubits; ++q) {
    circuit.rotate(coset::PauliString({{q, Pauli::Z}, {q + 1, Pauli::Y}}), bond);
  }

  // Depolarizing noise follows each gate on two qubits, and damping each RY.
  circuit.add_noise({.channel = coset::Channel::depolarizing(0.01, 2)});
  circuit.add_noise({.channel = coset::Channel::amplitude_damping(0.005), .gates = {"ry"}});

  const coset::PropagateOptions options{.cutoff = 1e-6};
  const double start = coset::propagate(space, circuit, energy, options).value;
  for (int step = 0; step < 10; ++step) {
    const coset::GradientResult result = coset::differentiate(space, circuit, energy, options);
    std::cout << "energy " << result.value << " +- " << result.uncertainty;
    for (std::size_t k = 0; k < circuit.parameters().size(); ++k) {
      const coset::Parameter parameter = circuit.parameters()[k];
      std::cout << ", " << parameter.name << ' ' << parameter.value;
      circuit.set_parameter(parameter.name, parameter.value - 0.01 * result.parameter_gradient[k]);
    }
    std::cout << '\n';
  }
  const double end = coset::propagate(space, circuit, energy, options).value;
  std::cout << "the energy fell from " << start << " to " << end << '\n';
  return end < start - 1 ? 0 : 1;
}

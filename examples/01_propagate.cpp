// Builds a circuit, pushes an observable through it, and reads the result.
#include <Kokkos_Core.hpp>
#include <coset/simulation/propagate.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

int main(int argc, char** argv) {
  // Declared first, so that the results are destroyed while Kokkos still runs.
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace space;

  // One Trotter step of an Ising chain in a transverse field.
  constexpr coset::Qubit qubits = 100;
  coset::Circuit step(qubits);
  for (coset::Qubit q = 0; q < qubits; ++q) step.add("rx", {q}, {0.3});
  for (coset::Qubit q = 0; q + 1 < qubits; ++q) step.add("rzz", {q, q + 1}, {0.2});
  const coset::PauliSum observable{{"X50", 1}};

  // Ten steps from |0...0>, dropping terms that fall to 1e-4 or below.
  const coset::PropagateResult result = coset::propagate(space, step, observable, {.repeat = 10, .cutoff = 1e-4});
  for (const coset::StepReport& report : result.steps) {
    std::cout << "<X50> = " << report.value << " +- " << report.uncertainty << " from " << report.terms << " terms\n";
  }

  // The final sum comes largest term first.
  const coset::PauliSum sum = result.sum.to_pauli_sum();
  for (std::size_t term = 0; term < std::min<std::size_t>(3, sum.size()); ++term) {
    std::cout << sum.coefficient(term) << ' ' << coset::to_string(sum.string(term)) << '\n';
  }

  // This chain is simple enough to check the uncertainty with no cutoff at all.
  const double exact = coset::propagate(space, step, observable, {.repeat = 10, .cutoff = 0}).value;
  std::cout << "with no cutoff: " << exact << '\n';
  return std::abs(result.value - exact) <= result.uncertainty ? 0 : 1;
}

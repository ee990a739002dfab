// A whole simulation: a Neel state melts in an XX chain. The run keeps a checkpoint, and ends in an HDF5 file.
//
//   07_simulation_driver [RESULT.h5]
//
// SIGTERM saves the run and ends it, and the same command goes on from there. `coset inspect` and h5py read the result.
#include <Kokkos_Core.hpp>
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/result_file.hpp>
#include <coset/simulation/propagate.hpp>
#include <coset/simulation/trotter.hpp>

#include <atomic>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <string>

using Space = Kokkos::DefaultExecutionSpace;

constexpr coset::Qubit sites = 60;
constexpr std::size_t steps = 20;
constexpr double step_time = 0.05;

std::atomic<bool> stop_requested = false;

/// XX + YY on the even bonds, then on the odd ones. Each half commutes within itself, and so takes one pass.
coset::PauliSum xx_chain() {
  coset::PauliSum hamiltonian;
  for (const coset::Qubit first : {0, 1}) {
    for (coset::Qubit q = first; q + 1 < sites; q += 2) {
      for (const coset::Pauli pauli : {coset::Pauli::X, coset::Pauli::Y}) {
        hamiltonian.add(coset::PauliString({{q, pauli}, {q + 1, pauli}}));
      }
    }
  }
  return hamiltonian;
}

/// All that defines the run. The file keeps it beside the results.
coset::RunSettings quench() {
  std::string neel;
  while (neel.size() < sites) neel += "01";
  return {.circuit = "XX chain",
          .qubits = sites,
          .observable = {{"Z30", 1}},
          .options = {.repeat = steps, .cutoff = 1e-7, .state = neel},
          .backend = Space::name(),
          .evolution = coset::Evolution{.hamiltonian = xx_chain(), .time = steps * step_time, .order = 4}};
}

void simulate(const coset::RunSettings& settings, const std::string& output) {
  const coset::Circuit step =
      coset::trotter_step(settings.evolution->hamiltonian, sites, step_time, settings.evolution->order);

  const std::string checkpoint_path = output + ".checkpoint";
  coset::CheckpointFile checkpoint(checkpoint_path, {.every_seconds = 60, .resume = true, .stop = &stop_requested});
  std::signal(SIGTERM, [](int) { stop_requested = true; });

  coset::PropagateOptions options = settings.options;
  options.checkpoint = &checkpoint;
  coset::write_result(output, settings, coset::propagate(Space(), step, settings.observable, options));
  std::filesystem::remove(checkpoint_path);
}

/// This chain is one of free fermions, so the magnetization is known: the Bessel function J0(8 t).
bool matches_exact_solution(const coset::SavedResult& saved) {
  bool matches = saved.steps.size() == steps;
  std::cout << "time      <Z30>      exact  terms\n" << std::fixed;
  for (std::size_t step = 0; step < saved.steps.size(); ++step) {
    const double time = static_cast<double>(step + 1) * step_time;
    const double exact = j0(8 * time);
    const coset::StepReport& report = saved.steps[step];
    std::cout << std::setprecision(2) << time << std::setprecision(6) << std::setw(11) << report.value << std::setw(11)
              << exact << std::setw(7) << report.terms << '\n';
    matches = matches && std::abs(report.value - exact) < 1e-4;
  }
  return matches;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string output = argc > 1 ? argv[1] : "xx_chain.h5";
  try {
    simulate(quench(), output);
    return matches_exact_solution(coset::read_result(output)) ? 0 : 1;
  } catch (const std::exception& error) {  // a stop on request, the memory budget, or a file
    std::cerr << error.what() << '\n';
    return 1;
  }
}

#include "problem.hpp"

#include <coset/core/free_memory.hpp>
#include <coset/io/noise/placement.hpp>

#include <algorithm>
#include <utility>

namespace coset::drivers {

detail::Program program_of(Circuit circuit) {
  detail::Program program;
  program.circuit = std::move(circuit);
  return program;
}

MemoryBudgetExceeded too_large_for(std::uint64_t budget, const std::string& doing) {
  return {doing + " takes more than the memory budget of " + detail::size_text(budget) +
              ". No cutoff helps: give a larger budget, or a smaller file.",
          {},
          0};
}

std::vector<std::string> add_noise_model(const NoiseModel& model, std::span<detail::Program> programs) {
  detail::add_noise_rules(model, programs);
  return detail::unused_noise(model, programs);
}

void share_extra_qubits(detail::Program& main, const detail::Program& first, ProductState& state) {
  const std::size_t missing = std::max(main.extra_qubits, first.extra_qubits) - main.extra_qubits;
  main.circuit.add_qubits(missing);
  main.extra_qubits += missing;
  if (state.empty() || main.extra_qubits == 0) return;
  std::vector<BlochVector> vectors(main.circuit.qubits());
  for (std::size_t qubit = 0; qubit < state.size(); ++qubit) vectors[qubit] = state[qubit];
  state = ProductState(std::move(vectors));
}

std::uint64_t host_budget(const PropagateOptions& options) {
  const std::uint64_t free = detail::free_host_bytes();
  return options.memory_budget ? std::min(free, *options.memory_budget / options.communicator.size()) : free;
}

bool may_outgrow_memory(const Progress& progress) { return progress.terms >= 10'000'000 && progress.fraction < 0.9; }

}  // namespace coset::drivers

// coset-perf-case, through which peers/compare.py gets the cases and runs Coset. peers/job.py gives the formats.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <stdexcept>

#include "coset_run.hpp"

namespace coset::perf {
namespace {

constexpr const char* usage =
    "usage: coset-perf-case                                                lists the cases\n"
    "       coset-perf-case CASE                                           prints its job\n"
    "       coset-perf-case CASE BACKEND THREADS [portable] [reorder]      runs it for each line of input";

void print_gate(const Gate& gate) {
  std::cout << gate.letters << ' ' << gate.angle;
  for (const Qubit qubit : gate.qubits) std::cout << ' ' << qubit;
  std::cout << '\n';
}

void print_job(const Case& chosen) {
  const Step step = chosen.step();
  const std::size_t qubits = step.circuit.qubits();
  std::cout << qubits << ' ' << chosen.run.repeat << ' ' << chosen.run.cutoff << ' '
            << (chosen.state.empty() ? std::string(qubits, '0') : chosen.state) << '\n';
  const PauliString string(chosen.run.observable);
  Gate observable;
  for (const PauliFactor factor : string.factors()) {
    observable.letters += "IXZY"[static_cast<int>(factor.pauli)];
    observable.qubits.push_back(factor.qubit);
  }
  print_gate(observable);
  std::ranges::for_each(step.gates, print_gate);
}

void serve(const Case& chosen, Backend backend, Variant variant) {
  const auto run = prepare_coset(backend, chosen, variant);
  std::cout << "ready\n" << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    const StepReport report = run();
    std::cout << report.seconds << ' ' << report.terms << ' ' << report.value << ' '
              << (backend == Backend::cuda ? report.peak_bytes : 0) << '\n'
              << std::flush;
  }
}

void execute(const std::vector<std::string>& words) {
  const std::vector<Case> all = cases();
  if (words.empty()) {
    for (const Case& each : all) std::cout << each.name << '\n';
    return;
  }
  const auto chosen = std::ranges::find(all, words[0], &Case::name);
  if (chosen == all.end() || words.size() == 2) throw std::invalid_argument(usage);
  std::cout << std::setprecision(17);
  if (words.size() == 1) return print_job(*chosen);

  const Variant variant{std::ranges::count(words, "portable") == 1, std::ranges::count(words, "reorder") == 1};
  if (words.size() != 3U + variant.portable + variant.reorder) throw std::invalid_argument(usage);
  run_with_kokkos(std::stoi(words[2]), [&] { serve(*chosen, backend_named(words[1]), variant); });
}

}  // namespace
}  // namespace coset::perf

int main(int argc, char** argv) {
  try {
    coset::perf::execute({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "coset-perf-case: " << error.what() << '\n';
    return 1;
  }
}

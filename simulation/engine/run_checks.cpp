#include <coset/simulation/engine/run_checks.hpp>

#include <cmath>
#include <stdexcept>
#include <string>

namespace coset::detail {
namespace {

std::string describe_qubits(const Circuit& circuit) {
  if (circuit.qubits() < 2) return circuit.qubits() == 0 ? "no qubits" : "only qubit 0";
  return std::to_string(circuit.qubits()) + " qubits, 0 to " + std::to_string(circuit.qubits() - 1);
}

void check_state(const Circuit& circuit, const std::string& state) {
  if (const std::size_t wrong = state.find_first_not_of("01"); wrong != std::string::npos) {
    throw std::invalid_argument("the state must be made of 0 and 1, but has another character for qubit " +
                                std::to_string(wrong));
  }
  if (!state.empty() && state.size() != circuit.qubits()) {
    throw std::invalid_argument("the state has " + std::to_string(state.size()) +
                                (state.size() == 1 ? " bit" : " bits") + ", but the circuit has " +
                                describe_qubits(circuit));
  }
}

void check_observable(const Circuit& circuit, const PauliSum& observable) {
  double total = 0;
  for (std::size_t term = 0; term < observable.size(); ++term) {
    const PauliStringView string = observable.string(term);
    if (!string.empty() && string.back().qubit >= circuit.qubits()) {
      throw std::invalid_argument("the observable's term " + to_string(string) + " acts on qubit " +
                                  std::to_string(string.back().qubit) + ", but the circuit has " +
                                  describe_qubits(circuit));
    }
    total += std::abs(observable.coefficient(term));
  }
  if (total > 1e300)
    throw std::invalid_argument("the observable's coefficients add up to more than 1e300; scale it down");
}

}  // namespace

void check_run(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) {
  if (options.repeat == 0) throw std::invalid_argument("repeat must be at least 1");
  if (!std::isfinite(options.cutoff) || options.cutoff < 0) {
    throw std::invalid_argument("the cutoff must be a finite number, and 0 or more");
  }
  check_state(circuit, options.state);
  check_observable(circuit, observable);
}

}  // namespace coset::detail

#include <coset/simulation/trotter.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

namespace coset {
namespace {

/// Collects exponentials of single terms into a circuit.
class ProductFormula {
 public:
  ProductFormula(const PauliSum& hamiltonian, std::size_t qubits) : hamiltonian_(hamiltonian), circuit_(qubits) {}

  void first_order(double time) {
    for (std::size_t term = 0; term < hamiltonian_.size(); ++term) evolve(term, time);
  }

  void second_order(double time) {
    first_order(time / 2);
    for (std::size_t term = hamiltonian_.size(); term-- > 0;) evolve(term, time / 2);
  }

  void fourth_order(double time) {
    constexpr double outer = 0.41449077179437573714;  // 1 / (4 - cbrt(4))
    for (const double share : {outer, outer, 1 - 4 * outer, outer, outer}) second_order(share * time);
  }

  Circuit finish() && {
    flush();
    return std::move(circuit_);
  }

 private:
  void evolve(std::size_t term, double time) {
    const PauliStringView string = hamiltonian_.string(term);
    if (string.empty() || hamiltonian_.coefficient(term) == 0) return;
    if (!std::ranges::equal(string, axis_)) {
      flush();
      axis_ = string;
      angle_ = 0;
    }
    angle_ += 2 * time * hamiltonian_.coefficient(term);
  }

  void flush() {
    if (axis_.empty()) return;
    if (!std::isfinite(angle_)) {
      throw std::invalid_argument("the time multiplied by the coefficient of " + to_string(axis_) + " is too large");
    }
    circuit_.rotate(PauliString(std::vector<PauliFactor>(axis_.begin(), axis_.end())), angle_);
  }

  const PauliSum& hamiltonian_;
  Circuit circuit_;
  PauliStringView axis_;  // of the last rotation, which is not in the circuit yet
  double angle_ = 0;
};

}  // namespace

Circuit trotter_step(const PauliSum& hamiltonian, std::size_t qubits, double time, int order) {
  if (order != 1 && order != 2 && order != 4) {
    throw std::invalid_argument("the order of a Trotter step must be 1, 2 or 4, not " + std::to_string(order));
  }
  if (!std::isfinite(time)) throw std::invalid_argument("the time of a Trotter step must be a finite number");
  if (hamiltonian.qubits() > qubits) {
    throw std::invalid_argument("the Hamiltonian acts on qubit " + std::to_string(hamiltonian.qubits() - 1) +
                                ", but the number of qubits is " + std::to_string(qubits));
  }
  ProductFormula formula(hamiltonian, qubits);
  if (order == 1) formula.first_order(time);
  if (order == 2) formula.second_order(time);
  if (order == 4) formula.fourth_order(time);
  return std::move(formula).finish();
}

}  // namespace coset

#pragma once

#include <string_view>
#include <vector>

#include "workloads.hpp"

namespace coset::perf {

/// Writes all forms of a Step at once.
class StepBuilder {
 public:
  explicit StepBuilder(std::size_t qubits);

  /// A rotation about `letters[k]` on `qubits[k]`. In the circuit it is a named gate, such as rzz, where there is one,
  /// and a CX ladder otherwise.
  void rotate(std::string_view letters, const std::vector<Qubit>& qubits, double angle);

  void cx(Qubit control, Qubit target);

  Step finish() { return std::move(step_); }

 private:
  void list_rotation(std::string_view letters, const std::vector<Qubit>& qubits, double angle);
  void write_ladder(std::string_view letters, const std::vector<Qubit>& qubits, double angle);

  Step step_;
};

}  // namespace coset::perf

#pragma once

#include <coset/simulation/gradient.hpp>

#include <string>

namespace coset::test {

/// Empty if both sums hold the same strings, each once, with coefficients within `tolerance`. Otherwise the first
/// difference, in words.
std::string difference(const PauliSum& actual, const PauliSum& expected, double tolerance = 1e-12);

/// Empty if both reports agree bit for bit in all that does not depend on the machine. Otherwise what differs.
std::string bitwise_difference(const StepReport& actual, const StepReport& expected);
std::string bitwise_difference(const std::vector<StepReport>& actual, const std::vector<StepReport>& expected);
std::string bitwise_difference(const GradientResult& actual, const GradientResult& expected);

/// Empty if both lists have the same length and agree within `tolerance`. Otherwise the first difference.
std::string difference(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance);

/// A finished run in host memory, to compare others with.
class Outcome {
 public:
  explicit Outcome(const PropagateResult& result) : steps_(result.steps), sum_(result.sum.to_pauli_sum()) {}

  const PauliSum& sum() const { return sum_; }

  /// Empty if every report and every term, in order, is the same bit for bit. Otherwise the first difference.
  std::string bitwise_difference(const PropagateResult& other) const;

 private:
  std::vector<StepReport> steps_;
  PauliSum sum_;
};

}  // namespace coset::test

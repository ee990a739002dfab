#pragma once

#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace coset {

/// A real linear combination of Pauli strings in host memory. Terms keep the order in which they were added, and a
/// string may appear more than once.
class PauliSum {
 public:
  PauliSum() = default;

  /// For example `PauliSum{{"X0 Y3", 0.5}, {"Z1", -2}}`.
  PauliSum(std::initializer_list<std::pair<std::string_view, double>> terms);

  /// Appends a term. Throws std::invalid_argument if the coefficient is not finite.
  PauliSum& add(const PauliString& string, double coefficient = 1);

  /// The same. Also throws std::invalid_argument if `string` does not keep the rules of a PauliStringView.
  PauliSum& add(PauliStringView string, double coefficient = 1);

  std::size_t size() const { return coefficients_.size(); }
  bool empty() const { return coefficients_.empty(); }

  /// The string of one term. The view lasts until the sum changes.
  PauliStringView string(std::size_t term) const;
  double coefficient(std::size_t term) const { return coefficients_.at(term); }

  /// One more than the highest qubit that a term acts on, or 0 if there is none.
  std::size_t qubits() const { return qubits_; }

  /// The same operator with equal strings summed in the order they were added, zeros removed, and strings sorted.
  PauliSum simplified() const;

  /// The norms of what was dropped by the run that this sum came from, if it was read from a result file. A run that
  /// goes on from the sum adds to them.
  double dropped_l1() const { return dropped_l1_; }
  double dropped_l2() const { return dropped_l2_; }

  /// Whether `set_dropped` was called. The gates of that run then follow those of the next, which therefore has no
  /// final measurements.
  bool is_from_run() const { return is_from_run_; }

  /// Throws std::invalid_argument unless both are finite, and 0 or more.
  PauliSum& set_dropped(double l1, double l2);

  /// Whether both hold the same terms in the same order.
  friend bool operator==(const PauliSum& left, const PauliSum& right) {
    return left.factors_ == right.factors_ && left.ends_ == right.ends_ && left.coefficients_ == right.coefficients_;
  }

 private:
  std::vector<PauliFactor> factors_;
  std::vector<std::size_t> ends_;  // of each term's run in `factors_`
  std::vector<double> coefficients_;
  std::size_t qubits_ = 0;
  double dropped_l1_ = 0;
  double dropped_l2_ = 0;
  bool is_from_run_ = false;
};

}  // namespace coset

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace coset {

/// The state of one qubit, as its expectation values of X, Y and Z. A length under 1 is a mixed state.
struct BlochVector {
  double x = 0;
  double y = 0;
  double z = 1;

  friend bool operator==(const BlochVector&, const BlochVector&) = default;
};

/// A state for each qubit, qubit 0 first. An empty one stands for |0...0> on any number of qubits.
class ProductState {
 public:
  ProductState() = default;

  /// One label for each qubit: `0` or `1`, `+` or `-` for X, and `r` or `l` for Y. Throws std::invalid_argument for any
  /// other character.
  ProductState(const std::string& labels);                                 // NOLINT(google-explicit-constructor)
  ProductState(const char* labels) : ProductState(std::string(labels)) {}  // NOLINT(google-explicit-constructor)

  /// Throws std::invalid_argument if a vector is not finite, or longer than 1 by more than 1e-8.
  explicit ProductState(std::vector<BlochVector> qubits);

  std::size_t size() const { return qubits_.size(); }
  bool empty() const { return qubits_.empty(); }

  /// The state of a qubit. Past the last, it is |0>.
  BlochVector operator[](std::size_t qubit) const { return qubit < size() ? qubits_[qubit] : BlochVector{}; }

  /// The labels, if every qubit has one.
  std::optional<std::string> labels() const;

  friend bool operator==(const ProductState&, const ProductState&) = default;

 private:
  std::vector<BlochVector> qubits_;
};

}  // namespace coset

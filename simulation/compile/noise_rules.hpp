#pragma once

#include <coset/simulation/circuit.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace coset::detail {

/// The name of the gate that `name` is a copy of, or else `name`. Qiskit's exporters call a further copy NAME_NUMBER,
/// where the number has `least_digits` or more. By default that is an address, which nobody writes by hand.
std::string_view name_of_original(std::string_view name, std::size_t least_digits = 8);

/// Whether a rule can be for a gate on this many qubits.
bool fits_width(const NoiseRule& rule, std::size_t qubits);

/// Finds the rules that are for a gate. A device's model has some for each qubit, so they are indexed.
class NoiseRules {
 public:
  enum class Gate : std::uint8_t { unitary, defined, non_unitary };

  /// The rules and the circuit must outlive this.
  NoiseRules(std::span<const NoiseRule> rules, const Circuit& circuit);

  /// Returns the rules in the order that they were added, or none for a defined gate whose body is to take the noise.
  ///
  /// A gate that no rule names as it is written takes the rules for another of its names, as `CX` does those for `cx`.
  std::vector<const NoiseRule*> rules_for(Gate kind, std::string_view name, std::span<const Qubit> qubits) const;

  bool empty() const { return index_.empty(); }

 private:
  std::vector<const NoiseRule*> rules_naming(std::string_view name, std::span<const Qubit> qubits) const;

  const Circuit& circuit_;
  /// The key is a gate's name, which is empty for a rule without names, and the first qubit of `on`.
  std::map<std::pair<std::string_view, std::optional<Qubit>>, std::vector<const NoiseRule*>> index_;
};

}  // namespace coset::detail

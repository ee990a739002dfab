#pragma once

#include <coset/simulation/noise_rule.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace coset::detail {

/// Finds the rules that are for a gate. A device's model has some for each qubit, so they are indexed.
class NoiseRules {
 public:
  enum class Gate : std::uint8_t { unitary, defined, non_unitary };

  explicit NoiseRules(std::span<const NoiseRule> rules);

  /// In the order that they were added. Empty for a defined gate whose body is to take the noise.
  std::vector<const NoiseRule*> rules_for(Gate kind, std::string_view name, std::span<const Qubit> qubits) const;

  bool empty() const { return anywhere_.empty() && by_first_qubit_.empty(); }

 private:
  std::vector<const NoiseRule*> anywhere_;
  std::unordered_map<Qubit, std::vector<const NoiseRule*>> by_first_qubit_;
};

}  // namespace coset::detail

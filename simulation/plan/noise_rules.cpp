#include <coset/simulation/plan/noise_rules.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

bool names(const NoiseRule& rule, std::string_view name) {
  return std::ranges::find(rule.gates, name) != rule.gates.end();
}

bool fits(const NoiseRule& rule, std::span<const Qubit> qubits) {
  const std::size_t width = rule.channel.qubits();
  return (rule.gate_qubits == 0 || rule.gate_qubits == qubits.size()) &&
         (rule.on.empty() || std::ranges::equal(rule.on, qubits)) &&
         (width == 1 || width == qubits.size() || !rule.targets.empty());
}

}  // namespace

NoiseRules::NoiseRules(std::span<const NoiseRule> rules) {
  for (const NoiseRule& rule : rules) (rule.on.empty() ? anywhere_ : by_first_qubit_[rule.on[0]]).push_back(&rule);
}

std::vector<const NoiseRule*> NoiseRules::rules_for(Gate kind, std::string_view name,
                                                    std::span<const Qubit> qubits) const {
  std::vector<const NoiseRule*> found;
  bool is_named = false;
  const auto search = [&](const std::vector<const NoiseRule*>& rules) {
    for (const NoiseRule* rule : rules) {
      if (!(rule->gates.empty() ? kind != Gate::non_unitary : names(*rule, name)) || !fits(*rule, qubits)) continue;
      found.push_back(rule);
      is_named = is_named || !rule->gates.empty();
    }
  };
  search(anywhere_);
  if (!qubits.empty() && by_first_qubit_.contains(qubits[0])) search(by_first_qubit_.at(qubits[0]));
  if (kind == Gate::defined && !is_named && qubits.size() > 2) return {};
  std::ranges::sort(found);
  return found;
}

}  // namespace coset::detail

#include <coset/io/noise/placement.hpp>

#include <coset/core/wording.hpp>
#include <coset/simulation/plan/noise_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace coset::detail {
namespace {

/// Asks what the planner asks, once for each distinct gate.
void mark_used_rules(const std::vector<NoiseRule>& rules, const Program& program, std::vector<bool>& is_used) {
  using Finder = detail::NoiseRules;
  const Finder finder(rules);
  std::set<std::tuple<std::string_view, bool, std::vector<Qubit>>> seen;
  program.walk([&](const PlacedGate& gate) {
    if (!program.circuit[gate.position].takes_noise) return false;
    if (!seen.emplace(gate.name, gate.is_defined, std::vector(gate.qubits.begin(), gate.qubits.end())).second) {
      return false;
    }
    Finder::Gate kind = gate.is_defined ? Finder::Gate::defined : Finder::Gate::unitary;
    if (gate.name == "measure" || gate.name == "reset") kind = Finder::Gate::non_unitary;
    const std::vector<const NoiseRule*> found = finder.rules_for(kind, gate.name, gate.qubits);
    for (const NoiseRule* rule : found) is_used[rule - rules.data()] = true;
    return found.empty();
  });
}

}  // namespace

void add_noise_rules(const coset::NoiseModel& model, std::span<Program> programs) {
  for (std::size_t position = 0; position < model.rules.size(); ++position) {
    for (Program& program : programs) {
      NoiseRule rule = model.rules[position];
      const std::size_t foreign = std::erase_if(rule.gates, [&](const std::string& name) {
        const auto knows = [&](const Program& other) { return other.circuit.find_gate(name).has_value(); };
        return !knows(program) && std::ranges::any_of(programs, knows);
      });
      try {
        if (foreign == 0 || !rule.gates.empty()) program.circuit.add_noise(rule);
      } catch (const std::invalid_argument& error) {
        throw InputError(model.source, "rule " + std::to_string(position + 1) + ": " + error.what());
      }
    }
  }
}

std::vector<std::string> unused_noise(const coset::NoiseModel& model, std::span<const Program> programs) {
  std::vector<bool> is_used(model.rules.size());
  for (const Program& program : programs) mark_used_rules(model.rules, program, is_used);

  std::vector<std::string> messages;
  for (std::size_t rule = 0; rule < is_used.size(); ++rule) {
    if (is_used[rule]) continue;
    messages.push_back(
        model.source + ": rule " + std::to_string(rule + 1) + " matches no gate" +
        (std::ranges::count(model.rules[rule].gates, "measure") > 0 ? "; final measurements are ignored" : ""));
  }
  for (const auto& gate : model.opaque_gates) {
    if (std::ranges::none_of(programs, [&](const Program& one) { return one.given_gates.contains(gate.first); })) {
      messages.push_back(model.source + ": the circuit declares no opaque gate " + in_quotes(gate.first));
    }
  }
  return messages;
}

}  // namespace coset::detail

#include <coset/io/noise/placement.hpp>

#include <coset/io/text/wording.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace coset::detail {
namespace {

using qasm::PlacedGate;
using qasm::Program;

bool names(const NoiseRule& rule, std::string_view name) { return std::ranges::count(rule.gates, name) > 0; }

/// The contract of NoiseRule and Circuit::add_noise, except for what they say of defined gates.
bool is_for(const NoiseRule& rule, const PlacedGate& gate) {
  const std::size_t width = gate.qubits.size();
  if (rule.gate_qubits != 0 && rule.gate_qubits != width) return false;
  if (!rule.on.empty() && !std::ranges::equal(rule.on, gate.qubits)) return false;
  if (rule.targets.empty() && rule.channel.qubits() != 1 && rule.channel.qubits() != width) return false;
  return rule.gates.empty() ? gate.name != "measure" && gate.name != "reset" : names(rule, gate.name);
}

void mark_used_rules(const std::vector<NoiseRule>& rules, const Program& program, std::vector<bool>& is_used) {
  std::set<std::tuple<std::string_view, bool, std::vector<Qubit>>> seen;
  program.walk([&](const PlacedGate& gate) {
    if (!seen.emplace(gate.name, gate.is_defined, std::vector(gate.qubits.begin(), gate.qubits.end())).second) {
      return false;
    }
    const auto takes_whole = [&](const NoiseRule& rule) {
      return is_for(rule, gate) && (!rule.gates.empty() || gate.qubits.size() <= 2);
    };
    if (gate.is_defined && std::ranges::none_of(rules, takes_whole)) return true;
    for (std::size_t rule = 0; rule < rules.size(); ++rule) is_used[rule] = is_used[rule] || is_for(rules[rule], gate);
    return false;
  });
}

}  // namespace

void add_noise_rules(const NoiseModel& model, std::span<Program> programs) {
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

std::vector<std::string> unused_noise(const NoiseModel& model, std::span<const Program> programs) {
  std::vector<bool> is_used(model.rules.size());
  for (const Program& program : programs) mark_used_rules(model.rules, program, is_used);

  std::vector<std::string> messages;
  for (std::size_t rule = 0; rule < is_used.size(); ++rule) {
    if (is_used[rule]) continue;
    messages.push_back(model.source + ": rule " + std::to_string(rule + 1) + " matches no gate" +
                       (names(model.rules[rule], "measure") ? "; final measurements are ignored" : ""));
  }
  for (const auto& gate : model.opaque_gates) {
    if (std::ranges::none_of(programs, [&](const Program& one) { return one.given_gates.contains(gate.first); })) {
      messages.push_back(model.source + ": the circuit declares no opaque gate " + in_quotes(gate.first));
    }
  }
  return messages;
}

}  // namespace coset::detail

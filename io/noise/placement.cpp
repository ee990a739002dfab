#include <coset/io/noise/placement.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>
#include <coset/io/stim/instructions.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/simulation/compile/noise_rules.hpp>
#include <coset/simulation/model/gate_checks.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace coset::detail {
namespace {

using GateNames = std::set<std::string, std::less<>>;

/// The copies that Qiskit's exporters made of each gate, without those that a rule names itself.
std::map<std::string, GateNames, std::less<>> copies_of_gates(const Program& program, const GateNames& named) {
  std::map<std::string, GateNames, std::less<>> copies;
  program.walk([&](const PlacedGate& gate) {
    const std::string_view original =
        program.has_numbered_copies ? name_of_original(gate.name, 1) : name_of_original(gate.name);
    if (original != gate.name && !named.contains(gate.name)) copies[std::string(original)].emplace(gate.name);
    return true;
  });
  return copies;
}

/// The unitary gate that Stim calls `name`, if any.
const stim::Instruction* find_stim_gate(std::string_view name) {
  const stim::Instruction* found = stim::find_instruction(name);
  return found != nullptr && found->kind <= stim::Instruction::Kind::controlled ? found : nullptr;
}

/// The circuit's name for a gate that a rule calls `name`, as its file or Stim does.
std::string name_in_circuit(const std::string& name, const Program& program) {
  if (program.circuit.find_gate(name)) return name;
  if (const std::string_view built_in = qasm::built_in_name(name); built_in != name) return std::string(built_in);
  const stim::Instruction* gate = find_stim_gate(name);
  if (gate == nullptr) return name;
  return std::string(gate->kind == stim::Instruction::Kind::built_in ? gate->detail : gate->name);
}

/// The model's rules, with the names that their gates have in this circuit.
std::vector<NoiseRule> rules_in_circuit(const NoiseModel& model, const Program& program) {
  GateNames named;
  for (const NoiseRule& rule : model.rules) named.insert(rule.gates.begin(), rule.gates.end());
  if (named.empty()) return model.rules;
  auto copies = copies_of_gates(program, named);

  std::vector<NoiseRule> rules = model.rules;
  for (NoiseRule& rule : rules) {
    std::vector<std::string> names;
    for (const std::string& name : rule.gates) {
      // Copies may differ in width, as those of 'unitary' do. The rule is for those that it fits.
      std::vector<std::string> fitting;
      const std::string own = name_in_circuit(name, program);
      const auto add_if_fitting = [&](const std::string& gate) {
        const auto signature = program.circuit.find_gate(gate);
        if (signature && fits_width(rule, signature->qubits)) fitting.push_back(gate);
      };
      add_if_fitting(own);
      // NoiseRules finds the copies that are named by address from their original, so those need no list.
      if (fitting.empty() || program.has_numbered_copies) std::ranges::for_each(copies[name], add_if_fitting);
      if (fitting.empty()) fitting.push_back(own);
      names.insert(names.end(), fitting.begin(), fitting.end());
    }
    rule.gates = std::move(names);
  }
  return rules;
}

/// What the rules of a model do to some circuits.
struct NoiseCoverage {
  std::vector<bool> is_used;  ///< by rule
  GateNames gates;            ///< all that the circuits apply
  /// The gates that take no noise: those on one qubit, and those on more.
  std::array<std::map<std::string, std::vector<Qubit>>, 2> exact;
};

/// Devices apply these without a pulse, so their models have no rule for them.
bool needs_no_pulse(std::string_view name) {
  return is_among(name, {"id", "u0", "z", "s", "sdg", "t", "tdg", "rz", "p", "u1"});
}

/// Finds the rules for each distinct gate, as the planner will.
void add_coverage(const std::vector<NoiseRule>& rules, const Program& program, NoiseCoverage& coverage) {
  const NoiseRules finder(rules, program.circuit);
  std::set<std::tuple<std::string_view, bool, std::vector<Qubit>>> seen;
  program.walk([&](const PlacedGate& gate) {
    if (!program.circuit[gate.position].takes_noise || gate.name == channel_name) return false;
    const std::vector qubits(gate.qubits.begin(), gate.qubits.end());
    if (!seen.emplace(gate.name, gate.is_defined, qubits).second) return false;
    coverage.gates.emplace(gate.name);
    NoiseRules::Gate kind = gate.is_defined ? NoiseRules::Gate::defined : NoiseRules::Gate::unitary;
    if (gate.name == measure_name || gate.name == reset_name) kind = NoiseRules::Gate::non_unitary;
    const std::vector<const NoiseRule*> found = finder.rules_for(kind, gate.name, gate.qubits);
    for (const NoiseRule* rule : found) coverage.is_used[rule - rules.data()] = true;
    if (found.empty() && kind == NoiseRules::Gate::unitary)
      coverage.exact.at(qubits.size() > 1).emplace(gate.name, qubits);
    return found.empty();
  });
}

/// Whether a rule is for unitary gates on several qubits, or else for those on one.
bool is_for_gates(const NoiseRule& rule, const Circuit& circuit, bool on_several) {
  const auto is_such = [&](const std::string& name) {
    if (const auto gate = circuit.find_gate(name)) return (gate->qubits > 1) == on_several;
    return name != measure_name && name != reset_name && (fits_width(rule, 1) != on_several || name == rotation_name);
  };
  if (!rule.gates.empty()) return std::ranges::any_of(rule.gates, is_such);
  return fits_width(rule, 1) != on_several;
}

[[noreturn]] void refuse_missed_gate(const std::string& unused, const NoiseModel& model, const std::string& gate,
                                     const std::vector<Qubit>& qubits) {
  throw InputError(
      model.source,
      fmt::format("{}, and no rule is for {} on [{}]; name that gate in a rule, or if it is to be exact, add the rule "
                  R"({{"gates": ["{}"], "channel": {{"type": "dephasing", "p": 0}}}})",
                  unused, in_quotes(gate), fmt::join(qubits, ", "), gate));
}

}  // namespace

void add_noise_rules(const NoiseModel& model, std::span<Program> programs) {
  const auto is_known = [&](const std::string& name) {
    const auto knows = [&](const Program& one) {
      return one.circuit.find_gate(name_in_circuit(name, one)).has_value();
    };
    return find_stim_gate(name) != nullptr || std::ranges::any_of(programs, knows);
  };
  for (Program& program : programs) {
    std::vector<NoiseRule> rules = rules_in_circuit(model, program);
    for (std::size_t position = 0; position < rules.size(); ++position) {
      NoiseRule& rule = rules[position];
      const std::size_t foreign = std::erase_if(
          rule.gates, [&](const std::string& name) { return !program.circuit.find_gate(name) && is_known(name); });
      try {
        if (foreign == 0 || !rule.gates.empty()) program.circuit.add_noise(rule);
      } catch (const std::invalid_argument& error) {
        throw InputError(model.source, fmt::format("rule {}: {}", position + 1, error.what()));
      }
    }
  }
}

std::vector<std::string> unused_noise(const NoiseModel& model, std::span<const Program> programs) {
  if (model.rules.empty() && model.opaque_gates.empty()) return {};
  NoiseCoverage coverage{std::vector<bool>(model.rules.size()), {}, {}};
  for (const Program& program : programs) add_coverage(rules_in_circuit(model, program), program, coverage);
  const bool matches_nothing = std::ranges::count(coverage.is_used, true) == 0;

  std::vector<std::string> messages;
  for (std::size_t rule = 0; rule < model.rules.size(); ++rule) {
    if (coverage.is_used[rule]) continue;
    const std::string unused = fmt::format("rule {} matches no gate", rule + 1);
    for (const bool on_several : {true, false}) {
      if (!matches_nothing && !is_for_gates(model.rules[rule], programs.back().circuit, on_several)) continue;
      for (const auto& [gate, qubits] : coverage.exact.at(on_several)) {
        if (matches_nothing || !needs_no_pulse(gate)) refuse_missed_gate(unused, model, gate, qubits);
      }
    }
    if (matches_nothing && !coverage.gates.empty()) {
      throw InputError(
          model.source,
          fmt::format("{}, nor does any other; the circuit has {}. Name one of those in a rule, or leave out the rules",
                      unused, joined(coverage.gates)));
    }
    messages.push_back(fmt::format("{}: {}", model.source, unused));
  }
  for (const auto& gate : model.opaque_gates) {
    if (std::ranges::any_of(programs, [&](const Program& one) { return one.given_gates.contains(gate.first); }))
      continue;
    const std::string cause = "the circuit declares no opaque gate " + in_quotes(gate.first);
    if (coverage.gates.contains(gate.first)) {
      throw InputError(model.source, cause +
                                         ", but applies another of that name; declare it opaque to give it this "
                                         "channel, or take it out of the model");
    }
    messages.push_back(fmt::format("{}: {}", model.source, cause));
  }
  return messages;
}

}  // namespace coset::detail

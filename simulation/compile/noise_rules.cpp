#include <coset/simulation/compile/noise_rules.hpp>
#include <coset/simulation/model/built_in_gates.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <string>

namespace coset::detail {
namespace {

/// Each pair is a gate, and another of its names. A gate with several tries them in this order.
constexpr auto gate_synonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"CX", "cx"},
    {"cx", "CX"},
    {"U", "u"},
    {"U", "u3"},
    {"u", "U"},
    {"u", "u3"},
    {"u3", "u"},
    {"u3", "U"},
    {"p", "u1"},
    {"u1", "p"},
    {"cp", "cu1"},
    {"cu1", "cp"},
    {"inv @ s", "sdg"},
    {"inv @ sdg", "s"},
    {"inv @ t", "tdg"},
    {"inv @ tdg", "t"},
    {"inv @ sx", "sxdg"},
    {"inv @ sxdg", "sx"},
    {"inv @ cs", "csdg"},
    {"inv @ csdg", "cs"},
    {"pow(0.5) @ x", "sx"},
    {"pow(0.5) @ z", "s"},
    {"pow(0.25) @ z", "t"},
});

/// Whether the inverse of this gate is the same gate, perhaps with other angles.
bool is_closed_under_inverse(std::string_view name) {
  constexpr auto own_inverses = std::to_array<std::string_view>(
      {"id", "x", "y", "z", "h", "cx", "CX", "cy", "cz", "ch", "swap", "ecr", "ccx", "ccz", "cswap", "c3x", "c4x"});
  const std::optional<std::size_t> gate = find_built_in_gate(name);
  return std::ranges::count(own_inverses, name) > 0 || (gate && built_in_gates()[*gate].signature.angles > 0);
}

/// The names that a rule may have for a gate, the closest first.
std::vector<std::string> names_of_gate(std::string_view written) {
  std::vector<std::string> names{std::string(written)};
  const auto add = [&](std::string_view name) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  };
  for (std::size_t known = 0; known < names.size(); ++known) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): adding a name may move the others.
    const std::string name = names[known];
    add(name_of_original(name));
    for (const auto& [gate, synonym] : gate_synonyms) {
      if (name == gate) add(synonym);
    }
    if (name.starts_with("inv @ ") && is_closed_under_inverse(name.substr(6))) add(name.substr(6));
    if (!name.starts_with("ctrl @ ")) continue;
    for (const std::string& target : names_of_gate(name.substr(7))) {
      if (find_built_in_gate(target) && find_built_in_gate('c' + target)) add('c' + target);
    }
  }
  return names;
}

}  // namespace

std::string_view name_of_original(std::string_view name, std::size_t least_digits) {
  const std::size_t bar = name.find_last_not_of("0123456789");
  const bool is_copy = bar != std::string_view::npos && bar > 0 && name[bar] == '_' && name.size() - bar > least_digits;
  return is_copy ? name.substr(0, bar) : name;
}

bool fits_width(const NoiseRule& rule, std::size_t qubits) {
  const std::size_t width = rule.channel.qubits();
  return (rule.gate_qubits == 0 || rule.gate_qubits == qubits) && (rule.on.empty() || rule.on.size() == qubits) &&
         (width == 1 || width == qubits || !rule.targets.empty());
}

NoiseRules::NoiseRules(std::span<const NoiseRule> rules, const Circuit& circuit) : circuit_(circuit) {
  for (const NoiseRule& rule : rules) {
    const auto first_qubit = rule.on.empty() ? std::nullopt : std::optional(rule.on[0]);
    if (rule.gates.empty()) index_[{"", first_qubit}].push_back(&rule);
    for (const std::string& name : rule.gates) index_[{name, first_qubit}].push_back(&rule);
  }
}

std::vector<const NoiseRule*> NoiseRules::rules_for(Gate kind, std::string_view name,
                                                    std::span<const Qubit> qubits) const {
  std::vector<const NoiseRule*> found;
  for (const std::string& other_name : names_of_gate(name)) {
    // A circuit may have a gate of its own that only shares a built-in name, as `u` often does.
    const std::optional<std::size_t> built_in = other_name == name ? std::nullopt : find_built_in_gate(other_name);
    if (built_in && circuit_.find_gate(other_name) != built_in_gates()[*built_in].signature) continue;
    found = rules_naming(other_name, qubits);
    if (!found.empty()) break;
  }
  if (kind == Gate::defined && found.empty() && qubits.size() > 2) return {};
  if (kind != Gate::non_unitary) std::ranges::copy(rules_naming("", qubits), std::back_inserter(found));
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::vector<const NoiseRule*> NoiseRules::rules_naming(std::string_view name, std::span<const Qubit> qubits) const {
  std::vector<const NoiseRule*> found;
  const auto search = [&](std::optional<Qubit> first_qubit) {
    const auto entry = index_.find({name, first_qubit});
    if (entry == index_.end()) return;
    std::ranges::copy_if(entry->second, std::back_inserter(found), [&](const NoiseRule* rule) {
      return fits_width(*rule, qubits.size()) && (!first_qubit || std::ranges::equal(rule->on, qubits));
    });
  };
  search(std::nullopt);
  if (!qubits.empty()) search(qubits[0]);
  return found;
}

}  // namespace coset::detail

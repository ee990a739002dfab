#include "problem.hpp"

#include <algorithm>
#include <functional>

namespace coset::test {
namespace {

template <class Item>
std::vector<Item> listed(std::span<const Item> items) {
  return {items.begin(), items.end()};
}

NoisyCircuit empty_like(const NoisyCircuit& noisy) {
  return Circuit(noisy.circuit.qubits()).add_bits(noisy.circuit.bits());
}

void condition_last(NoisyCircuit& noisy, std::span<const BitValue> condition) {
  if (!condition.empty()) noisy.circuit.only_if(listed(condition));
}

/// Takes the circuit's angles from the front of `angles`.
NoisyCircuit rewritten(const NoisyCircuit& noisy, std::span<const double>& angles) {
  NoisyCircuit result = empty_like(noisy);
  for (std::size_t position = 0; position < noisy.circuit.size(); ++position) {
    const GateView gate = noisy.circuit[position];
    condition_last(result.copy_gate(noisy, position, listed(angles.first(gate.angles.size()))), gate.condition);
    angles = angles.subspan(gate.angles.size());
  }
  return result;
}

bool names(const NoiseRule& rule, std::string_view gate) { return std::ranges::count(rule.gates, gate) != 0; }

bool is_for(const NoiseRule& rule, const GateView& gate) {
  if (rule.gate_qubits != 0 && rule.gate_qubits != gate.qubits.size()) return false;
  if (!rule.on.empty() && !std::ranges::equal(rule.on, gate.qubits)) return false;
  if (!rule.gates.empty() && !names(rule, gate.name)) return false;
  if (rule.gates.empty() && (gate.name == "channel" || gate.name == "measure" || gate.name == "reset")) return false;
  return !rule.targets.empty() || rule.channel.qubits() == 1 || rule.channel.qubits() == gate.qubits.size();
}

struct Speller {
  const std::vector<GateDefinition>& definitions;
  const std::vector<KnownRule>& rules;
  NoisyCircuit result;
  std::span<const BitValue> condition = {};

  void add(const NoisyCircuit& source, std::size_t position, bool noisy) {
    const GateView gate = source.circuit[position];
    const auto definition = std::ranges::find(definitions, gate.name, &GateDefinition::name);
    const bool whole = definition == definitions.end() || takes_noise_whole(gate);
    if (noisy && whole) add_noise(gate, /*before=*/true);
    if (definition == definitions.end()) {
      condition_last(result.copy_gate(source, position, listed(gate.angles)), condition);
    } else {
      const NoisyCircuit body = body_of(*definition, gate);
      for (std::size_t call = 0; call < body.circuit.size(); ++call) add(body, call, noisy && !whole);
    }
    if (noisy && whole) add_noise(gate, /*before=*/false);
  }

  bool takes_noise_whole(const GateView& gate) const {
    return std::ranges::any_of(rules, [&](const KnownRule& known) {
      return is_for(known.rule, gate) && (!known.rule.gates.empty() || gate.qubits.size() <= 2);
    });
  }

  Circuit body_of(const GateDefinition& definition, const GateView& gate) const {
    Circuit body(result.circuit.qubits());
    for (const GateDefinition& known : definitions) body.define(known);
    for (const GateCall& call : definition.body) {
      std::vector<Qubit> qubits = call.qubits;
      for (Qubit& qubit : qubits) qubit = gate.qubits[qubit];
      std::vector<double> angles(call.angles.size());
      std::ranges::transform(call.angles, angles.begin(),
                             [&](const auto& angle) { return angle.evaluate(gate.angles); });
      body.add(call.name, qubits, angles);
    }
    return body;
  }

  void add_noise(const GateView& gate, bool before) {
    for (const auto& [known, rule] : rules) {
      if (rule.before != before || !is_for(rule, gate)) continue;
      const std::vector<Qubit> targets = rule.targets.empty() ? listed(gate.qubits) : rule.targets;
      if (rule.channel.qubits() > 1) {
        condition_last(result.apply(known, targets), condition);
      } else {
        for (const Qubit qubit : targets) condition_last(result.apply(known, {qubit}), condition);
      }
    }
  }
};

}  // namespace

NoisyCircuit& NoisyCircuit::apply(const KnownChannel& channel, const std::vector<Qubit>& qubits) {
  circuit.apply(channel.channel, qubits);
  channels.emplace(circuit.size() - 1, channel);
  return *this;
}

NoisyCircuit& NoisyCircuit::copy_gate(const NoisyCircuit& other, std::size_t position,
                                      const std::vector<double>& angles) {
  const GateView gate = other.circuit[position];
  if (gate.name == "channel") {
    apply(other.channels.at(position), listed(gate.qubits));
  } else if (gate.name == "reset") {
    circuit.reset(gate.qubits[0]);
  } else if (gate.name == "measure") {
    circuit.measure(gate.qubits[0], *gate.bit);
  } else if (gate.name == "rotation") {
    std::vector<PauliFactor> factors(gate.qubits.size());
    for (std::size_t k = 0; k < factors.size(); ++k) factors[k] = {gate.qubits[k], gate.axis[k]};
    circuit.rotate(PauliString(factors), angles[0]);
  } else {
    circuit.add(gate.name, listed(gate.qubits), angles);
  }
  return *this;
}

const KnownChannel* NoisyCircuit::channel_at(std::size_t position) const {
  static const Matrix stay_at_zero{{1, 0}, {0, 0}};
  static const KnownChannel reset = KnownChannel::kraus({stay_at_zero, {{0, 1}, {0, 0}}});
  static const KnownChannel measure{Channel::dephasing(0.5), {{stay_at_zero, {{0, 0}, {0, 1}}}}, true};
  const std::string_view name = circuit[position].name;
  if (name == "channel") return &channels.at(position);
  return name == "reset" ? &reset : name == "measure" ? &measure : nullptr;
}

PropagateOptions Problem::all_options() const {
  PropagateOptions all = options;
  if (prepare) all.prepare = prepare->circuit;
  return all;
}

std::vector<double> Problem::angles() const {
  std::vector<double> all;
  for (const Circuit& circuit : {prepare ? prepare->circuit : Circuit(), noisy.circuit}) {
    for (std::size_t gate = 0; gate < circuit.size(); ++gate) {
      std::ranges::copy(circuit[gate].angles, std::back_inserter(all));
    }
  }
  return all;
}

Problem Problem::with_angles(const std::vector<double>& angles) const {
  std::span<const double> rest = angles;
  std::optional<NoisyCircuit> first;
  if (prepare) first = rewritten(*prepare, rest);
  return {rewritten(noisy, rest), observable, options, std::move(first)};
}

NoisyCircuit spell_out(const NoisyCircuit& written, const std::vector<GateDefinition>& definitions,
                       const std::vector<KnownRule>& rules) {
  Speller speller{definitions, rules, empty_like(written)};
  for (std::size_t position = 0; position < written.circuit.size(); ++position) {
    speller.condition = written.circuit[position].condition;
    speller.add(written, position, /*noisy=*/true);
  }
  return speller.result;
}

}  // namespace coset::test

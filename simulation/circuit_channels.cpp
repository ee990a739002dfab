// The members of Circuit for all that is not unitary: channels, noise rules, measurements and conditions.

#include <coset/core/wording.hpp>
#include <coset/simulation/circuit.hpp>
#include <coset/simulation/plan/gate_checks.hpp>

#include <limits>
#include <stdexcept>

namespace coset {
namespace {

constexpr std::size_t most_bits = std::numeric_limits<Qubit>::max();

void check_bit(std::string_view gate, std::size_t bit, std::size_t bits) {
  if (bit >= bits)
    detail::refuse_gate(gate,
                        "uses bit " + std::to_string(bit) + ", but the circuit has " + detail::counted(bits, "bit"));
}

}  // namespace

Circuit& Circuit::apply(const Channel& channel, const std::vector<Qubit>& qubits) {
  detail::check_count(detail::channel_name, channel.qubits(), qubits.size(), "qubit");
  append_plain(detail::channel_name, {Meaning::Kind::channel, channels_.size()}, qubits);
  channels_.push_back(channel);
  return *this;
}

Circuit& Circuit::reset(Qubit qubit) {
  append_plain(detail::reset_name, {Meaning::Kind::reset, 0}, {&qubit, 1});
  return *this;
}

Circuit& Circuit::add_bits(std::size_t count) {
  if (count > most_bits - bits_)
    throw std::invalid_argument("a circuit has at most " + detail::counted(most_bits, "bit"));
  bits_ += count;
  return *this;
}

Circuit& Circuit::measure(Qubit qubit, std::size_t bit) {
  check_bit(detail::measure_name, bit, bits_);
  append_plain(detail::measure_name, {Meaning::Kind::measure, bit}, {&qubit, 1});
  measured_bits_.insert(bit);
  return *this;
}

Circuit& Circuit::only_if(const std::vector<BitValue>& condition) {
  if (gates_.empty()) throw std::invalid_argument("a condition needs a gate before it");
  const GateView last = (*this)[size() - 1];
  if (!last.condition.empty()) detail::refuse_gate(last.name, "already has a condition");
  std::set<std::size_t> seen;
  std::size_t measured = 0;
  for (const auto [bit, value] : condition) {
    check_bit(last.name, bit, bits_);
    if (!seen.insert(bit).second)
      detail::refuse_gate(last.name, "has bit " + std::to_string(bit) + " twice in its condition");
    measured += measured_bits_.count(bit);
  }
  if (measured > max_condition_bits) {
    detail::refuse_gate(last.name, "depends on " + detail::counted(measured, "measured bit") + ", but the most is " +
                                       std::to_string(max_condition_bits));
  }
  conditions_.insert(conditions_.end(), condition.begin(), condition.end());
  gates_.back().conditions_end = conditions_.size();
  return *this;
}

Circuit& Circuit::add_noise(const NoiseRule& rule) {
  const std::size_t width = rule.channel.qubits();
  const auto check_fit = [&](std::string_view name, std::size_t gate_qubits) {
    if (!rule.on.empty()) detail::check_count(name, gate_qubits, rule.on.size(), "qubit");
    if (rule.gate_qubits != 0) detail::check_count(name, gate_qubits, rule.gate_qubits, "qubit");
    if (width == 1 || width == gate_qubits || !rule.targets.empty()) return;
    detail::refuse_gate(
        name, "acts on " + detail::counted(gate_qubits, "qubit") + ", but its noise on " + std::to_string(width));
  };
  const std::size_t stated_qubits = rule.on.empty() ? rule.gate_qubits : rule.on.size();
  for (const std::string& name : rule.gates) {
    if (const std::optional<GateSignature> gate = find_gate(name)) {
      check_fit(name, gate->qubits);
    } else if (name == detail::measure_name || name == detail::reset_name) {
      check_fit(name, 1);
    } else if (name != detail::rotation_name) {
      detail::refuse_gate(name, "is not defined");
    }
  }
  if (stated_qubits != 0) check_fit(rule.gates.empty() ? "*" : rule.gates[0], stated_qubits);
  if (!rule.targets.empty() && width != 1)
    detail::check_count(detail::channel_name, width, rule.targets.size(), "qubit");
  detail::check_qubits(rule.gates.empty() ? "*" : rule.gates[0], rule.on, qubits_);
  detail::check_qubits(detail::channel_name, rule.targets, qubits_);
  noise_.push_back(rule);
  return *this;
}

Circuit& Circuit::without_noise() {
  if (gates_.empty()) throw std::invalid_argument("without_noise needs a gate before it");
  is_noiseless_.resize(size());
  is_noiseless_.back() = true;
  return *this;
}

void Circuit::append_plain(std::string_view name, Meaning meaning, std::span<const Qubit> qubits) {
  detail::check_qubits(name, qubits, qubits_);
  check_room(name, meaning);
  append(meaning, qubits, {});
}

}  // namespace coset

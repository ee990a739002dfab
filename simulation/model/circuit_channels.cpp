// The members of Circuit for all that is not unitary: channels, noise rules, measurements and conditions.

#include <coset/core/wording.hpp>
#include <coset/simulation/circuit.hpp>
#include <coset/simulation/model/gate_checks.hpp>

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

void mark_last(std::vector<bool>& marks, std::size_t gates) {
  marks.resize(gates);
  marks.back() = true;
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
  if (parities_.contains(bit))
    detail::refuse_gate(detail::measure_name, "cannot write bit " + std::to_string(bit) + ", which holds a parity");
  append_plain(detail::measure_name, {Meaning::Kind::measure, bit}, {&qubit, 1});
  measured_bits_.insert(bit);
  return *this;
}

Circuit& Circuit::measure_unless_final(Qubit qubit, std::size_t bit) {
  measure(qubit, bit);
  mark_last(is_ignored_if_final_, size());
  return *this;
}

std::size_t Circuit::add_parity(const std::vector<std::size_t>& bits) {
  std::set<std::size_t> odd;
  for (const std::size_t bit : bits) {
    if (bit >= bits_) {
      throw std::invalid_argument("a parity uses bit " + std::to_string(bit) + ", but the circuit has " +
                                  detail::counted(bits_, "bit"));
    }
    for (const std::size_t source : sources_of(bit)) {
      if (odd.erase(source) == 0) odd.insert(source);
    }
  }
  add_bits(1);
  parities_[bits_ - 1].assign(odd.begin(), odd.end());
  measured_bits_.insert(bits_ - 1);
  return bits_ - 1;
}

std::vector<std::size_t> Circuit::sources_of(std::size_t bit) const {
  const auto parity = parities_.find(bit);
  return parity == parities_.end() ? std::vector{bit} : parity->second;
}

Circuit& Circuit::only_if(const std::vector<BitValue>& condition) {
  if (gates_.empty()) throw std::invalid_argument("a condition needs a gate before it");
  const GateView last = (*this)[size() - 1];
  if (!last.condition.empty()) detail::refuse_gate(last.name, "already has a condition");
  check_condition(last.name, condition);
  conditions_.insert(conditions_.end(), condition.begin(), condition.end());
  gates_.back().conditions_end = conditions_.size();
  return *this;
}

Circuit& Circuit::or_if(const std::vector<BitValue>& condition) {
  const GateView last = gates_.empty() ? GateView{} : (*this)[size() - 1];
  if (last.condition.empty()) throw std::invalid_argument("or_if needs a gate with a condition before it");
  check_condition(last.name, condition);
  check_room(last.name, gates_.back().meaning);
  append(gates_.back().meaning, std::vector(last.qubits.begin(), last.qubits.end()),
         std::vector(last.angles.begin(), last.angles.end()));
  if (!formulas_.empty() && formulas_.back().gate == size() - 2) keep_formulas(std::vector(formulas_.back().angles));
  if (!last.takes_noise) mark_last(is_noiseless_, size());
  if (last.is_ignored_if_final) mark_last(is_ignored_if_final_, size());
  mark_last(is_copy_, size());
  return only_if(condition);
}

void Circuit::check_condition(std::string_view name, const std::vector<BitValue>& condition) const {
  std::set<std::size_t> seen;
  std::size_t measured = 0;
  for (const auto [bit, value] : condition) {
    check_bit(name, bit, bits_);
    if (!seen.insert(bit).second)
      detail::refuse_gate(name, "has bit " + std::to_string(bit) + " twice in its condition");
    measured += measured_bits_.count(bit);
  }
  if (measured > max_condition_bits) {
    detail::refuse_gate(name, "depends on " + detail::counted(measured, "measured bit") + ", but the most is " +
                                  std::to_string(max_condition_bits));
  }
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
  mark_last(is_noiseless_, size());
  return *this;
}

void Circuit::append_plain(std::string_view name, Meaning meaning, std::span<const Qubit> qubits) {
  detail::check_qubits(name, qubits, qubits_);
  check_room(name, meaning);
  append(meaning, qubits, {});
}

}  // namespace coset

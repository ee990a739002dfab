#include <coset/simulation/circuit.hpp>
#include <coset/simulation/plan/built_in_gates.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace coset {
namespace {

constexpr std::size_t most_bits = std::numeric_limits<Qubit>::max();

constexpr std::string_view rotation_name = "rotation";
constexpr std::string_view channel_name = "channel";
constexpr std::string_view measure_name = "measure";
constexpr std::string_view reset_name = "reset";

[[noreturn]] void refuse(std::string_view gate, const std::string& cause) {
  throw std::invalid_argument("gate '" + std::string(gate) + "' " + cause);
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

void check_count(std::string_view gate, std::size_t wanted, std::size_t given, const std::string& noun) {
  if (wanted == given) return;
  refuse(gate, "takes " + counted(wanted, noun) + ", but " + std::to_string(given) +
                   (given == 1 ? " was given" : " were given"));
}

void check_qubits(std::string_view gate, std::span<const Qubit> qubits, std::size_t width) {
  for (const Qubit qubit : qubits) {
    if (qubit >= width) {
      refuse(gate, "acts on qubit " + std::to_string(qubit) + ", but there " + (width == 1 ? "is" : "are") + " only " +
                       counted(width, "qubit"));
    }
  }
  if (qubits.size() < 2 || (qubits.size() == 2 && qubits[0] != qubits[1])) return;
  std::vector<Qubit> sorted(qubits.begin(), qubits.end());
  std::sort(sorted.begin(), sorted.end());
  const auto twice = std::adjacent_find(sorted.begin(), sorted.end());
  if (twice != sorted.end()) refuse(gate, "is given qubit " + std::to_string(*twice) + " twice");
}

void check_bit(std::string_view gate, std::size_t bit, std::size_t bits) {
  if (bit >= bits) refuse(gate, "uses bit " + std::to_string(bit) + ", but the circuit has " + counted(bits, "bit"));
}

[[noreturn]] void refuse_parameter(std::string_view name, const std::string& cause) {
  throw std::invalid_argument("parameter '" + std::string(name) + "' " + cause);
}

std::vector<double> evaluate(std::string_view gate, std::span<const Expression> angles,
                             std::span<const double> parameters) {
  std::vector<double> values;
  for (const Expression& angle : angles) {
    if (angle.parameters() > parameters.size()) refuse(gate, "uses a parameter that the circuit does not have");
    values.push_back(angle.evaluate(parameters));
  }
  return values;
}

}  // namespace

Circuit::Circuit(std::size_t qubits) { add_qubits(qubits); }

Circuit& Circuit::add_qubits(std::size_t count) {
  constexpr std::size_t most = std::numeric_limits<Qubit>::max();
  if (count > most - qubits_) throw std::invalid_argument("a circuit has at most " + counted(most, "qubit"));
  qubits_ += count;
  return *this;
}

Circuit& Circuit::add(std::string_view name, const std::vector<Qubit>& qubits, const std::vector<double>& angles) {
  const Meaning meaning = check_call(name, qubits, angles.size(), qubits_);
  check_room(name, meaning);
  check_angles(name, meaning, angles);
  append(meaning, qubits, angles);
  return *this;
}

Circuit& Circuit::rotate(const PauliString& axis, double angle) {
  const Meaning meaning{Meaning::Kind::rotation, axes_.size()};
  std::vector<Qubit> qubits;
  for (const PauliFactor factor : axis.factors()) qubits.push_back(factor.qubit);
  check_qubits(rotation_name, qubits, qubits_);
  check_room(rotation_name, meaning);
  check_angles(rotation_name, meaning, {&angle, 1});
  for (const PauliFactor factor : axis.factors()) axes_.push_back(factor.pauli);
  append(meaning, qubits, {&angle, 1});
  return *this;
}

Expression Circuit::add_parameter(std::string_view name, double value) {
  if (parameter_by_name_.contains(name)) refuse_parameter(name, "is already defined");
  if (!std::isfinite(value)) refuse_parameter(name, "must be a finite number");
  parameter_by_name_.emplace(name, parameters_.size());
  parameters_.push_back({std::string(name), value});
  parameter_values_.push_back(value);
  parameter_users_.emplace_back();
  return Expression::parameter(parameters_.size() - 1);
}

Circuit& Circuit::set_parameter(std::string_view name, double value) {
  const auto found = parameter_by_name_.find(name);
  if (found == parameter_by_name_.end()) refuse_parameter(name, "is not defined");
  if (!std::isfinite(value)) refuse_parameter(name, "must be a finite number");
  const std::size_t position = found->second;
  std::vector<double> values = parameter_values_;
  values[position] = value;

  std::vector<std::pair<std::size_t, double>> changes;
  for (const std::size_t user : parameter_users_[position]) {
    const auto& [gate, formulas] = formulas_[user];
    const std::string_view gate_name = (*this)[gate].name;
    const std::vector<double> angles = evaluate(gate_name, formulas, values);
    check_angles(gate_name, gates_[gate].meaning, angles);
    for (std::size_t i = 0; i < angles.size(); ++i) {
      changes.emplace_back(gates_[gate].angles_end - angles.size() + i, angles[i]);
    }
  }
  for (const auto& [at, angle] : changes) angles_[at] = angle;
  parameters_[position].value = parameter_values_[position] = value;
  return *this;
}

Circuit& Circuit::add_with_formulas(std::string_view name, const std::vector<Qubit>& qubits,
                                    const std::vector<Expression>& angles) {
  add(name, qubits, evaluate(name, angles, parameter_values_));
  keep_formulas(angles);
  return *this;
}

Circuit& Circuit::rotate(const PauliString& axis, const Expression& angle) {
  rotate(axis, evaluate(rotation_name, {&angle, 1}, parameter_values_)[0]);
  keep_formulas({angle});
  return *this;
}

Circuit& Circuit::apply(const Channel& channel, const std::vector<Qubit>& qubits) {
  check_count(channel_name, channel.qubits(), qubits.size(), "qubit");
  append_plain(channel_name, {Meaning::Kind::channel, channels_.size()}, qubits);
  channels_.push_back(channel);
  return *this;
}

Circuit& Circuit::reset(Qubit qubit) {
  append_plain(reset_name, {Meaning::Kind::reset, 0}, {&qubit, 1});
  return *this;
}

Circuit& Circuit::add_bits(std::size_t count) {
  if (count > most_bits - bits_) throw std::invalid_argument("a circuit has at most " + counted(most_bits, "bit"));
  bits_ += count;
  return *this;
}

Circuit& Circuit::measure(Qubit qubit, std::size_t bit) {
  check_bit(measure_name, bit, bits_);
  append_plain(measure_name, {Meaning::Kind::measure, bit}, {&qubit, 1});
  measured_bits_.insert(bit);
  return *this;
}

Circuit& Circuit::only_if(const std::vector<BitValue>& condition) {
  if (gates_.empty()) throw std::invalid_argument("a condition needs a gate before it");
  const GateView last = (*this)[size() - 1];
  if (!last.condition.empty()) refuse(last.name, "already has a condition");
  std::set<std::size_t> seen;
  std::size_t measured = 0;
  for (const auto [bit, value] : condition) {
    check_bit(last.name, bit, bits_);
    if (!seen.insert(bit).second) refuse(last.name, "has bit " + std::to_string(bit) + " twice in its condition");
    measured += measured_bits_.count(bit);
  }
  if (measured > max_condition_bits) {
    refuse(last.name, "depends on " + counted(measured, "measured bit") + ", but the most is " +
                          std::to_string(max_condition_bits));
  }
  conditions_.insert(conditions_.end(), condition.begin(), condition.end());
  gates_.back().conditions_end = conditions_.size();
  return *this;
}

Circuit& Circuit::add_noise(const NoiseRule& rule) {
  const std::size_t width = rule.channel.qubits();
  const auto check_fit = [&](std::string_view name, std::size_t gate_qubits) {
    if (!rule.on.empty()) check_count(name, gate_qubits, rule.on.size(), "qubit");
    if (rule.gate_qubits != 0) check_count(name, gate_qubits, rule.gate_qubits, "qubit");
    if (width == 1 || width == gate_qubits || !rule.targets.empty()) return;
    refuse(name, "acts on " + counted(gate_qubits, "qubit") + ", but its noise on " + std::to_string(width));
  };
  const std::size_t stated_qubits = rule.on.empty() ? rule.gate_qubits : rule.on.size();
  for (const std::string& name : rule.gates) {
    if (const std::optional<GateSignature> gate = find_gate(name)) {
      check_fit(name, gate->qubits);
    } else if (name == measure_name || name == reset_name) {
      check_fit(name, 1);
    } else if (name != rotation_name) {
      refuse(name, "is not defined");
    }
  }
  if (stated_qubits != 0) check_fit(rule.gates.empty() ? "*" : rule.gates[0], stated_qubits);
  if (!rule.targets.empty() && width != 1) check_count(channel_name, width, rule.targets.size(), "qubit");
  check_qubits(rule.gates.empty() ? "*" : rule.gates[0], rule.on, qubits_);
  check_qubits(channel_name, rule.targets, qubits_);
  noise_.push_back(rule);
  return *this;
}

Circuit& Circuit::define(const GateDefinition& definition) {
  const auto& [name, wanted, body] = definition;
  if (definition_by_name_.contains(name)) refuse(name, "is already defined");
  Definition checked{definition, {}, 1, 1};
  for (const GateCall& call : body) {
    try {
      checked.meanings.push_back(check_call(call.name, call.qubits, call.angles.size(), wanted.qubits));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("in the definition of '" + name + "': " + error.what());
    }
    for (const Expression& angle : call.angles) {
      if (angle.parameters() <= wanted.angles) continue;
      refuse(name, "has " + counted(wanted.angles, "parameter") + ", but its body uses " +
                       std::to_string(angle.parameters()));
    }
    const Meaning meaning = checked.meanings.back();
    checked.expanded_gates = std::min(checked.expanded_gates + expanded_gates(meaning), max_expanded_gates + 1);
    if (meaning.kind == Meaning::Kind::defined) {
      checked.nesting = std::max(checked.nesting, definitions_[meaning.index].nesting + 1);
    }
  }
  if (checked.nesting > max_nesting) refuse(name, "nests more than " + counted(max_nesting, "definition"));
  definitions_.push_back(std::move(checked));
  definition_by_name_.emplace(name, definitions_.size() - 1);
  return *this;
}

std::optional<GateSignature> Circuit::find_gate(std::string_view name) const {
  const std::optional<Meaning> meaning = resolve(name);
  return meaning ? std::optional(signature(*meaning)) : std::nullopt;
}

GateView Circuit::operator[](std::size_t gate) const {
  const auto [meaning, qubits_end, angles_end, conditions_end] = gates_.at(gate);
  const Gate previous = gate == 0 ? Gate{} : gates_[gate - 1];
  GateView view{rotation_name,
                {operands_.data() + previous.qubits_end, qubits_end - previous.qubits_end},
                {angles_.data() + previous.angles_end, angles_end - previous.angles_end},
                {}};
  view.condition = {conditions_.data() + previous.conditions_end, conditions_end - previous.conditions_end};
  switch (meaning.kind) {
    case Meaning::Kind::built_in:
      view.name = detail::built_in_gates()[meaning.index].name;
      break;
    case Meaning::Kind::defined:
      view.name = definitions_[meaning.index].written.name;
      break;
    case Meaning::Kind::rotation:
      view.axis = {axes_.data() + meaning.index, view.qubits.size()};
      break;
    case Meaning::Kind::channel:
      view.name = channel_name;
      view.channel = &channels_[meaning.index];
      break;
    case Meaning::Kind::measure:
      view.name = measure_name;
      view.bit = meaning.index;
      break;
    case Meaning::Kind::reset:
      view.name = reset_name;
      break;
  }
  return view;
}

std::optional<Circuit::Meaning> Circuit::resolve(std::string_view name) const {
  if (const auto found = definition_by_name_.find(name); found != definition_by_name_.end()) {
    return Meaning{Meaning::Kind::defined, found->second};
  }
  if (const auto index = detail::find_built_in_gate(name)) return Meaning{Meaning::Kind::built_in, *index};
  return std::nullopt;
}

GateSignature Circuit::signature(Meaning meaning) const {
  return meaning.kind == Meaning::Kind::defined ? definitions_[meaning.index].written.signature
                                                : detail::built_in_gates()[meaning.index].signature;
}

std::uint64_t Circuit::expanded_gates(Meaning meaning) const {
  return meaning.kind == Meaning::Kind::defined ? definitions_[meaning.index].expanded_gates : 1;
}

Circuit::Meaning Circuit::check_call(std::string_view name, std::span<const Qubit> qubits, std::size_t angles,
                                     std::size_t width) const {
  const std::optional<Meaning> meaning = resolve(name);
  if (!meaning) refuse(name, "is not defined");
  const GateSignature wanted = signature(*meaning);
  check_count(name, wanted.qubits, qubits.size(), "qubit");
  check_count(name, wanted.angles, angles, "angle");
  check_qubits(name, qubits, width);
  return *meaning;
}

void Circuit::check_angles(std::string_view name, Meaning meaning, std::span<const double> angles) const {
  // Lowering adds and doubles angles, which must not overflow either.
  const auto usable = [](double angle) { return std::isfinite(4 * angle); };
  if (!std::all_of(angles.begin(), angles.end(), usable)) refuse(name, "has an angle that is not a finite number");
  if (meaning.kind != Meaning::Kind::defined) return;
  const Definition& definition = definitions_[meaning.index];
  std::vector<double> inner;
  for (std::size_t call = 0; call < definition.meanings.size(); ++call) {
    inner.clear();
    for (const Expression& angle : definition.written.body[call].angles) inner.push_back(angle.evaluate(angles));
    check_angles(name, definition.meanings[call], inner);
  }
}

void Circuit::check_room(std::string_view name, Meaning meaning) const {
  if (expanded_gates_ + expanded_gates(meaning) <= max_expanded_gates) return;
  refuse(name, "would expand the circuit to more than " + counted(max_expanded_gates, "gate"));
}

void Circuit::append(Meaning meaning, std::span<const Qubit> qubits, std::span<const double> angles) {
  operands_.insert(operands_.end(), qubits.begin(), qubits.end());
  angles_.insert(angles_.end(), angles.begin(), angles.end());
  gates_.push_back({meaning, operands_.size(), angles_.size(), conditions_.size()});
  expanded_gates_ += expanded_gates(meaning);
}

void Circuit::append_plain(std::string_view name, Meaning meaning, std::span<const Qubit> qubits) {
  check_qubits(name, qubits, qubits_);
  check_room(name, meaning);
  append(meaning, qubits, {});
}

void Circuit::keep_formulas(const std::vector<Expression>& angles) {
  for (const Expression& angle : angles) {
    for (const std::size_t position : angle.used_parameters()) parameter_users_[position].push_back(formulas_.size());
  }
  formulas_.push_back({size() - 1, angles});
}

}  // namespace coset

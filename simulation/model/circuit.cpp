#include <coset/core/wording.hpp>
#include <coset/simulation/circuit.hpp>
#include <coset/simulation/model/built_in_gates.hpp>
#include <coset/simulation/model/gate_checks.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace coset {
namespace {

void check_operands(const GateCall& call, GateSignature wanted, std::size_t width) {
  detail::check_count(call.name, wanted.qubits, call.qubits.size(), "qubit");
  detail::check_count(call.name, wanted.angles, call.angles.size(), "angle");
  detail::check_qubits(call.name, call.qubits, width);
}

void check_rotation(const GateCall& call, std::size_t width) {
  if (call.name != detail::rotation_name) detail::refuse_gate(call.name, "has an axis, which only a 'rotation' has");
  if (!std::ranges::all_of(call.axis, [](Pauli pauli) { return pauli >= Pauli::X && pauli <= Pauli::Y; })) {
    detail::refuse_gate(call.name, "must have X, Y or Z on each of its qubits");
  }
  check_operands(call, {call.axis.size(), 1}, width);
}

}  // namespace

Circuit::Circuit(std::size_t qubits) { add_qubits(qubits); }

Circuit& Circuit::add_qubits(std::size_t count) {
  constexpr std::size_t most = std::numeric_limits<Qubit>::max();
  if (count > most - qubits_) throw std::invalid_argument("a circuit has at most " + detail::counted(most, "qubit"));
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
  detail::check_qubits(detail::rotation_name, qubits, qubits_);
  check_room(detail::rotation_name, meaning);
  check_angles(detail::rotation_name, meaning, {&angle, 1});
  for (const PauliFactor factor : axis.factors()) axes_.push_back(factor.pauli);
  append(meaning, qubits, {&angle, 1});
  return *this;
}

Circuit& Circuit::define(const GateDefinition& definition) {
  const auto& [name, wanted, body] = definition;
  if (definition_by_name_.contains(name)) detail::refuse_gate(name, "is already defined");
  Definition checked{definition, {}, 1, 1};
  std::vector<Pauli> axes;
  for (const GateCall& call : body) {
    try {
      if (!call.axis.empty()) {
        check_rotation(call, wanted.qubits);
        checked.meanings.push_back({Meaning::Kind::rotation, axes_.size() + axes.size()});
        axes.insert(axes.end(), call.axis.begin(), call.axis.end());
      } else if (call.name == detail::reset_name && !resolve(call.name)) {
        check_operands(call, {.qubits = 1}, wanted.qubits);
        checked.meanings.push_back({Meaning::Kind::reset, 0});
      } else {
        checked.meanings.push_back(check_call(call.name, call.qubits, call.angles.size(), wanted.qubits));
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("in the definition of '" + name + "': " + error.what());
    }
    for (const Expression& angle : call.angles) {
      if (angle.parameters() <= wanted.angles) continue;
      detail::refuse_gate(name, "has " + detail::counted(wanted.angles, "parameter") + ", but its body uses " +
                                    std::to_string(angle.parameters()));
    }
    const Meaning meaning = checked.meanings.back();
    checked.expanded_gates = std::min(checked.expanded_gates + expanded_gates(meaning), max_expanded_gates + 1);
    if (meaning.kind == Meaning::Kind::defined) {
      checked.nesting = std::max(checked.nesting, definitions_[meaning.index].nesting + 1);
    }
  }
  if (checked.nesting > max_nesting)
    detail::refuse_gate(name, "nests more than " + detail::counted(max_nesting, "definition"));
  axes_.insert(axes_.end(), axes.begin(), axes.end());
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
  GateView view{detail::rotation_name,
                {operands_.data() + previous.qubits_end, qubits_end - previous.qubits_end},
                {angles_.data() + previous.angles_end, angles_end - previous.angles_end},
                {}};
  view.condition = {conditions_.data() + previous.conditions_end, conditions_end - previous.conditions_end};
  const auto is_marked = [&](const std::vector<bool>& marks) { return gate < marks.size() && marks[gate]; };
  view.takes_noise = !is_marked(is_noiseless_);
  view.is_ignored_if_final = is_marked(is_ignored_if_final_);
  view.is_copy = is_marked(is_copy_);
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
      view.name = detail::channel_name;
      view.channel = &channels_[meaning.index];
      break;
    case Meaning::Kind::measure:
      view.name = detail::measure_name;
      view.bit = meaning.index;
      break;
    case Meaning::Kind::reset:
      view.name = detail::reset_name;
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
  if (!meaning) detail::refuse_gate(name, "is not defined");
  const GateSignature wanted = signature(*meaning);
  detail::check_count(name, wanted.qubits, qubits.size(), "qubit");
  detail::check_count(name, wanted.angles, angles, "angle");
  detail::check_qubits(name, qubits, width);
  return *meaning;
}

void Circuit::check_angles(std::string_view name, Meaning meaning, std::span<const double> angles) const {
  // Lowering adds and doubles angles, which must not overflow either.
  const auto usable = [](double angle) { return std::isfinite(4 * angle); };
  if (!std::all_of(angles.begin(), angles.end(), usable))
    detail::refuse_gate(name, "has an angle that is not a finite number");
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
  detail::refuse_gate(name, "would expand the circuit to more than " + detail::counted(max_expanded_gates, "gate"));
}

void Circuit::append(Meaning meaning, std::span<const Qubit> qubits, std::span<const double> angles) {
  operands_.insert(operands_.end(), qubits.begin(), qubits.end());
  angles_.insert(angles_.end(), angles.begin(), angles.end());
  gates_.push_back({meaning, operands_.size(), angles_.size(), conditions_.size()});
  expanded_gates_ += expanded_gates(meaning);
}

}  // namespace coset

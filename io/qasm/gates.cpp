#include <coset/io/qasm/gates.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace coset::detail::qasm {
namespace {

struct OtherName {
  std::string_view name;
  std::string_view built_in;
};

/// The first two are from stdgates.inc, and the rest are Amazon Braket's.
constexpr auto other_names = std::to_array<OtherName>({
    {"phase", "p"},
    {"cphase", "cp"},
    {"phaseshift", "p"},
    {"cphaseshift", "cp"},
    {"cnot", "cx"},
    {"ccnot", "ccx"},
    {"i", "id"},
    {"si", "sdg"},
    {"ti", "tdg"},
    {"v", "sx"},
    {"vi", "sxdg"},
    {"cv", "csx"},
    {"xx", "rxx"},
    {"yy", "ryy"},
    {"zz", "rzz"},
    {"prx", "r"},
});

std::string was_given(std::size_t count) {
  if (count == 0) return "none was given";
  return with_commas(count) + (count == 1 ? " was given" : " were given");
}

}  // namespace

void check_call(const Gate& gate, const Token& name, std::size_t qubits, std::size_t angles) {
  const auto check = [&](std::size_t wanted, std::size_t given, std::string_view noun) {
    if (given == wanted) return;
    name.fail("gate " + in_quotes(gate.name) + " takes " + counted(wanted, noun) + ", but " + was_given(given));
  };
  check(gate.signature.angles, angles, "angle");
  check(gate.signature.qubits, qubits, "qubit");
}

const Gate* Gates::find(std::string_view name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second.gate;
  if (const Gate* gate = make_built_in(name)) return by_name_.emplace(gate->name, Entry{gate, {}}).first->second.gate;
  const auto* other = std::ranges::find(other_names, name, &OtherName::name);
  if (version_ == 2 || other == other_names.end()) return nullptr;
  const Gate* gate = find(other->built_in);
  return by_name_.at(other->built_in).declaration.text.empty() ? gate : nullptr;
}

const Gate* Gates::make_built_in(std::string_view name) {
  if (name == "delay") return &gates_.emplace_back(Gate{"delay", {.qubits = 1, .angles = 1}, Gate::Kind::delay});
  std::optional<GateSignature> signature = program_.circuit.find_gate(name);
  if (name == "gphase" && version_ > 2) signature = {.angles = 1};
  if (!signature) return nullptr;
  add_built_in_body(gates_.emplace_back(Gate{std::string(name), *signature}));
  return &gates_.back();
}

const Gate& Gates::get(const Token& name) {
  if (const Gate* gate = find(name.text)) return *gate;
  std::string lower = in_lower_case(name.text);
  if (lower == "cnot") lower = "cx";
  const bool is_known = find(lower) != nullptr || is_keyword(lower, version_);
  name.fail("gate " + in_quotes(name.text) + " is not defined" + (is_known ? "; did you mean '" + lower + "'?" : ""));
}

void Gates::check_name(const Token& name) const {
  if (is_keyword(name.text, version_) || name.text == "U" || (name.text == "CX" && version_ == 2)) {
    name.fail(in_quotes(name.text) + " is a reserved word");
  }
  if (const auto found = by_name_.find(name.text); found != by_name_.end() && !found->second.declaration.text.empty()) {
    name.fail("gate " + in_quotes(name.text) + " is already declared at " + found->second.declaration.place());
  }
}

void Gates::define(const Token& name, GateSignature signature, std::vector<Step> body) {
  Gate gate{std::string(name.text), signature};
  for (const Step& step : body) {
    // A library may define gates that cannot be simulated. That is an error only where one is applied.
    if (!step.gate->undefined.empty()) gate = {gate.name, signature, Gate::Kind::opaque, step.gate->undefined};
  }
  if (gate.kind == Gate::Kind::known) gate.body = std::move(body);
  by_name_.insert_or_assign(name.text, Entry{&add(std::move(gate), name), name});
}

// A given gate does nothing, and has the channel as its first noise, so that other rules can name it. That would be
// lost inside a defined gate that takes noise as a whole, so no definition may use it.
void Gates::declare_opaque(const Token& name, GateSignature signature) {
  const std::string text(name.text);
  const Gate* gate = find(text);
  if (const auto given = noise_.opaque_gates.find(text); given != noise_.opaque_gates.end()) {
    const Channel& channel = given->second;
    const std::string but = ", but its channel in " + noise_.source;
    if (signature.angles > 0) name.fail("gate " + in_quotes(text) + " takes angles" + but + " has none");
    if (signature.qubits != channel.qubits()) {
      name.fail("gate " + in_quotes(text) + " acts on " + counted(signature.qubits, "qubit") + but + " on " +
                std::to_string(channel.qubits()));
    }
    gate = &add({text, signature, Gate::Kind::given, name.text}, name);
    program_.circuit.add_noise({.channel = channel, .gates = {text}});
    program_.given_gates.insert(text);
  } else if (gate == nullptr || gate->signature != signature) {
    gate = &add({text, signature, Gate::Kind::opaque, name.text}, name);
  }
  by_name_.insert_or_assign(name.text, Entry{gate, name});
}

const Gate& Gates::add_unnamed(Gate gate, const Token& place) {
  while (program_.circuit.find_gate(gate.name)) gate.name += '\'';
  return add(std::move(gate), place);
}

const Gate& Gates::add(Gate gate, const Token& place) {
  GateDefinition definition{gate.name, gate.signature, {}};
  gate.expanded = 1;
  for (const Step& step : gate.body) {
    if (step.call.qubits.empty()) continue;
    definition.body.push_back(step.call);
    gate.expanded =
        std::min(gate.expanded + (step.gate != nullptr ? step.gate->expanded : 1), Circuit::max_expanded_gates + 1);
  }
  try {
    if (gate.kind != Gate::Kind::opaque && gate.signature.qubits > 0) program_.define(definition);
  } catch (const std::invalid_argument& error) {
    place.fail(error.what());
  }
  return gates_.emplace_back(std::move(gate));
}

}  // namespace coset::detail::qasm

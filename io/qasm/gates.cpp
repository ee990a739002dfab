#include <coset/io/qasm/gates.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/simulation/model/built_in_gates.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace coset::detail::qasm {
namespace {

struct OtherName {
  Library library;
  std::string_view name;
  std::string_view built_in;
};

constexpr auto other_names = std::to_array<OtherName>({
    {Library::qiskit, "c3sx", "c3sqrtx"},      {Library::qiskit, "rcccx", "rc3x"},
    {Library::qiskit, "iden", "id"},           {Library::version_3, "phase", "p"},
    {Library::version_3, "cphase", "cp"},      {Library::version_3, "phaseshift", "p"},
    {Library::version_3, "cphaseshift", "cp"}, {Library::version_3, "cnot", "cx"},
    {Library::version_3, "ccnot", "ccx"},      {Library::version_3, "i", "id"},
    {Library::version_3, "si", "sdg"},         {Library::version_3, "ti", "tdg"},
    {Library::version_3, "v", "sx"},           {Library::version_3, "vi", "sxdg"},
    {Library::version_3, "cv", "csx"},         {Library::version_3, "xx", "rxx"},
    {Library::version_3, "yy", "ryy"},         {Library::version_3, "zz", "rzz"},
    {Library::version_3, "prx", "r"},          {Library::quantinuum, "U1q", "r"},
    {Library::quantinuum, "Rz", "rz"},         {Library::quantinuum, "RZZ", "rzz"},
});

/// A gate that Circuit does not know. It is defined there when a file first uses it.
struct LibraryGate {
  Library library;
  std::string_view name;
  GateSignature signature;
};

constexpr auto library_gates = std::to_array<LibraryGate>({
    {Library::qiskit, "gphase", {0, 1}},
    {Library::qiskit, "xx_plus_yy", {2, 2}},
    {Library::qiskit, "xx_minus_yy", {2, 2}},
    {Library::version_3, "gpi", {1, 1}},
    {Library::version_3, "gpi2", {1, 1}},
    {Library::version_3, "ms", {2, 3}},
    {Library::version_3, "xy", {2, 1}},
    {Library::version_3, "pswap", {2, 1}},
    {Library::version_3, "cphaseshift00", {2, 1}},
    {Library::version_3, "cphaseshift01", {2, 1}},
    {Library::version_3, "cphaseshift10", {2, 1}},
    {Library::quantinuum, "ZZ", {2, 0}},
    {Library::quantinuum, "Rxxyyzz", {2, 3}},
});

/// The number that follows `prefix` in `name`, if that is all of it.
std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) ? parse_whole_number(name.substr(prefix.size())) : std::nullopt;
}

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

std::string_view built_in_name(std::string_view name) {
  const auto* other = std::ranges::find(other_names, name, &OtherName::name);
  return other == other_names.end() ? name : other->built_in;
}

const Gate* Gates::built_in(std::string_view name) {
  const std::optional<std::size_t> index = find_built_in_gate(name);
  if (!index) return nullptr;
  const Gate*& known = built_in_[*index];
  if (known != nullptr) return known;
  Gate& gate = gates_.emplace_back(Gate{std::string(name), built_in_gates()[*index].signature});
  gate.has_gradient_entries = gate.signature.angles > 0;
  add_built_in_body(gate);
  if (version_ > 2 && options_.u_phase != UPhase::qiskit) add_disputed_phase(gate);
  return known = &gate;
}

const Gate* Gates::find(std::string_view name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second.gate;
  if (const Gate* gate = make_undeclared(name)) return by_name_.emplace(gate->name, Entry{gate, {}}).first->second.gate;
  const auto* other = std::ranges::find(other_names, name, &OtherName::name);
  if (other == other_names.end() || !uses(other->library)) return nullptr;
  const Gate* gate = find(other->built_in);
  return by_name_.at(other->built_in).declaration.text.empty() ? gate : nullptr;
}

bool Gates::uses(Library library) const {
  return library == Library::qiskit || (library == Library::version_3 ? version_ > 2 : has_quantinuum_);
}

const Gate* Gates::make_undeclared(std::string_view name) {
  if (const Gate* gate = built_in(name)) return gate;
  // Qiskit numbers each delay after the first. Quantinuum's "order2" and "group2" are barriers on two qubits.
  std::optional<GateSignature> idle;
  if (name == "delay" || number_after("delay_", name) || (has_quantinuum_ && name == "sleep")) idle = {1, 1};
  for (const char* prefix : {"order", "group"}) {
    if (const auto qubits = number_after(prefix, name); qubits && has_quantinuum_) idle = {*qubits, 0};
  }
  if (idle) return &gates_.emplace_back(Gate{std::string(name), *idle, Gate::Kind::delay});

  const auto* found = std::ranges::find(library_gates, name, &LibraryGate::name);
  if (found == library_gates.end() || !uses(found->library)) return nullptr;
  Gate gate{std::string(name), found->signature};
  add_built_in_body(gate);
  return &add(std::move(gate), {});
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
  gate.ignores_angles = std::ranges::all_of(gate.body, [](const Step& step) {
    return std::ranges::all_of(step.call.angles, [](const Expression& angle) { return angle.parameters() == 0; });
  });
  by_name_.insert_or_assign(name.text, Entry{&add(std::move(gate), name), name});
}

// A given gate does nothing, and has the channel as its first noise, so that other rules can name it. That would be
// lost inside a defined gate that takes noise as a whole, so no definition may use it.
void Gates::declare_opaque(const Token& name, GateSignature signature) {
  const std::string text(name.text);
  const NoiseModel& noise = options_.noise;
  const Gate* gate = nullptr;
  if (const auto given = noise.opaque_gates.find(text); given != noise.opaque_gates.end()) {
    const Channel& channel = given->second;
    const std::string but = ", but its channel in " + noise.source;
    if (signature.angles > 0) name.fail("gate " + in_quotes(text) + " takes angles" + but + " has none");
    if (signature.qubits != channel.qubits()) {
      name.fail("gate " + in_quotes(text) + " acts on " + counted(signature.qubits, "qubit") + but + " on " +
                std::to_string(channel.qubits()));
    }
    gate = &add({text, signature, Gate::Kind::given, name.text}, name);
    program_.circuit.add_noise({.channel = channel, .gates = {text}});
    program_.given_gates.insert(text);
  } else if (gate = find(text); gate == nullptr || gate->signature != signature) {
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
    gate.has_disputed_phase |= step.gate != nullptr ? step.gate->has_disputed_phase : step.is_disputed;
    if (step.call.qubits.empty() || (step.is_disputed && !options_.u_phase)) continue;
    gate.has_gradient_entries |= step.gate == nullptr || step.gate->has_gradient_entries;
    gate.has_reset |= step.gate != nullptr && step.gate->has_reset;
    gate.controls_disputed_phase |= step.gate != nullptr && step.gate->controls_disputed_phase;
    definition.body.push_back(step.call);
    gate.expanded =
        std::min(gate.expanded + (step.gate != nullptr ? step.gate->expanded : 1), Circuit::max_expanded_gates + 1);
  }
  gate.controls_disputed_phase |= gate.target != nullptr && gate.has_disputed_phase;
  try {
    if (gate.kind != Gate::Kind::opaque && gate.signature.qubits > 0) program_.define(definition);
  } catch (const std::invalid_argument& error) {
    place.fail(error.what());
  }
  return gates_.emplace_back(std::move(gate));
}

}  // namespace coset::detail::qasm

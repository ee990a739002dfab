#include <coset/io/qasm/gates.hpp>

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/wording.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace coset::detail::qasm {
namespace {

std::string was_given(std::size_t count) {
  if (count == 0) return "none was given";
  return with_commas(count) + (count == 1 ? " was given" : " were given");
}

/// Reads names between commas into `names`. None may be in `taken`.
void parse_names(Lexer& lexer, Positions& names, const Positions& taken, std::string_view what) {
  do {
    const Token name = lexer.expect(Token::Kind::name, what);
    if (is_keyword(name.text) || is_built_in_math(name.text)) name.fail(in_quotes(name.text) + " is a reserved word");
    if (taken.contains(name.text) || !names.emplace(name.text, names.size()).second) {
      name.fail("the gate already has a parameter or qubit named " + in_quotes(name.text));
    }
  } while (lexer.accept(",") && lexer.peek().kind == Token::Kind::name);
}

/// Reads the qubits of a statement in the body of `gate`, and its semicolon.
std::vector<Qubit> parse_body_qubits(Lexer& lexer, const Token& gate, const Positions& positions, bool may_repeat) {
  std::vector<Qubit> qubits;
  std::set<std::size_t> seen;
  while (!lexer.accept(";")) {
    const Token name = lexer.expect(Token::Kind::name, "a qubit");
    const auto found = positions.find(name.text);
    if (found == positions.end()) name.fail(in_quotes(name.text) + " is not a qubit of gate " + in_quotes(gate.text));
    if (lexer.at("[")) lexer.peek().fail("the qubits of a gate definition take no index");
    if (!seen.insert(found->second).second && !may_repeat)
      name.fail("qubit " + in_quotes(name.text) + " is given twice");
    qubits.push_back(static_cast<Qubit>(found->second));
    if (!lexer.accept(",") && !lexer.at(";")) lexer.fail_expected("',' or ';'");
  }
  return qubits;
}

}  // namespace

bool is_keyword(std::string_view name) {
  constexpr std::array<std::string_view, 10> keywords = {"OPENQASM", "include", "qreg",    "creg",  "gate",
                                                         "opaque",   "barrier", "measure", "reset", "if"};
  return std::ranges::find(keywords, name) != keywords.end();
}

void Gate::check_call(const Token& name, std::size_t qubits, std::size_t angles) const {
  const auto check = [&](std::size_t wanted, std::size_t given, std::string_view noun) {
    if (given == wanted) return;
    name.fail("gate " + in_quotes(name.text) + " takes " + counted(wanted, noun) + ", but " + was_given(given));
  };
  check(signature.angles, angles, "angle");
  check(signature.qubits, qubits, "qubit");
}

std::optional<Gate> Gates::find(std::string_view name) const {
  if (const auto found = declared_.find(name); found != declared_.end()) return found->second.gate;
  if (const std::optional<GateSignature> signature = program_.circuit.find_gate(name)) {
    return Gate{Gate::Kind::known, *signature};
  }
  if (name == "delay") return Gate{Gate::Kind::delay, {.qubits = 1, .angles = 1}};
  return {};
}

Gate Gates::get(const Token& name) const {
  if (const std::optional<Gate> gate = find(name.text)) return *gate;
  std::string lower(name.text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  if (lower == "cnot") lower = "cx";
  const bool is_known = find(lower).has_value() || is_keyword(lower);
  name.fail("gate " + in_quotes(name.text) + " is not defined" + (is_known ? "; did you mean '" + lower + "'?" : ""));
}

Gates::Heading Gates::parse_heading(Lexer& lexer) const {
  Heading heading{lexer.expect(Token::Kind::name, "the name of a gate"), {}, {}};
  const Token& name = heading.name;
  if (is_keyword(name.text) || name.text == "U" || name.text == "CX") {
    name.fail(in_quotes(name.text) + " is a reserved word");
  }
  if (const auto found = declared_.find(name.text); found != declared_.end()) {
    name.fail("gate " + in_quotes(name.text) + " is already declared at " + found->second.name.place());
  }
  if (lexer.accept("(") && !lexer.accept(")")) {
    parse_names(lexer, heading.parameters, heading.qubits, "the name of a parameter");
    lexer.expect(")");
  }
  parse_names(lexer, heading.qubits, heading.parameters, "the name of a qubit");
  return heading;
}

Gate Gates::parse_call(Lexer& lexer, const Heading& heading, GateCall& call) const {
  const Token name = lexer.expect(Token::Kind::name, "a gate or '}'");
  if (name.text == heading.name.text) name.fail("gate " + in_quotes(name.text) + " calls itself");
  if (is_keyword(name.text)) {
    name.fail(in_quotes(name.text) + " cannot be used inside the definition of gate " + in_quotes(heading.name.text));
  }
  const Gate gate = get(name);
  call.name = name.text;
  call.angles = parse_angles(lexer, heading.parameters);
  call.qubits = parse_body_qubits(lexer, heading.name, heading.qubits, false);
  gate.check_call(name, call.qubits.size(), call.angles.size());
  return gate;
}

void Gates::parse_definition(Lexer& lexer) {
  const Heading heading = parse_heading(lexer);
  Gate gate{Gate::Kind::known, {.qubits = heading.qubits.size(), .angles = heading.parameters.size()}};
  GateDefinition definition{std::string(heading.name.text), gate.signature, {}};

  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (lexer.accept(";")) continue;
    if (lexer.accept("barrier")) {
      parse_body_qubits(lexer, heading.name, heading.qubits, true);
      continue;
    }
    GateCall call;
    const Gate called = parse_call(lexer, heading, call);
    if (called.kind == Gate::Kind::known) definition.body.push_back(std::move(call));
    // A library may define gates that cannot be simulated. That is an error only where one is applied.
    if (!called.undefined.empty()) gate = {Gate::Kind::opaque, gate.signature, called.undefined};
  }

  try {
    if (gate.kind == Gate::Kind::known) program_.define(definition);
  } catch (const std::invalid_argument& error) {
    heading.name.fail(error.what());
  }
  declared_.emplace(heading.name.text, Declaration{heading.name, gate});
}

// The gate does nothing, and has the channel as its first noise, so that other rules can name it. That would be lost
// inside a defined gate that takes noise as a whole, so no definition may use it.
Gate Gates::define_as(const Channel& channel, const Heading& heading) {
  const std::string name(heading.name.text);
  const std::string but = ", but its channel in " + noise_.source;
  if (!heading.parameters.empty()) heading.name.fail("gate " + in_quotes(name) + " takes angles" + but + " has none");
  if (heading.qubits.size() != channel.qubits()) {
    heading.name.fail("gate " + in_quotes(name) + " acts on " + counted(heading.qubits.size(), "qubit") + but + " on " +
                      std::to_string(channel.qubits()));
  }
  const GateSignature signature{.qubits = channel.qubits()};
  program_.define({name, signature, {}});
  program_.circuit.add_noise({.channel = channel, .gates = {name}});
  program_.given_gates.insert(name);
  return {Gate::Kind::given, signature, heading.name.text};
}

void Gates::parse_opaque(Lexer& lexer) {
  const Heading heading = parse_heading(lexer);
  lexer.expect(";");
  if (const auto given = noise_.opaque_gates.find(heading.name.text); given != noise_.opaque_gates.end()) {
    declared_.emplace(heading.name.text, Declaration{heading.name, define_as(given->second, heading)});
    return;
  }
  const GateSignature signature{.qubits = heading.qubits.size(), .angles = heading.parameters.size()};
  const std::optional<Gate> known = find(heading.name.text);
  const Gate gate =
      known && known->signature == signature ? *known : Gate{Gate::Kind::opaque, signature, heading.name.text};
  declared_.emplace(heading.name.text, Declaration{heading.name, gate});
}

}  // namespace coset::detail::qasm

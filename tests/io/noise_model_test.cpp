// What each channel does to a run is tested with the command.
#include <coset/io/circuit_file.hpp>
#include <coset/io/noise_model.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "error_of.hpp"

namespace coset::test {
namespace {

const std::string dephasing = R"("channel": {"type": "dephasing", "p": 0.1})";

/// The message without the name "<text>:".
std::string model_error(const std::string& text) {
  return error_of([&] { parse_noise_model(text); }).substr(7);
}

/// The cause of the error in a second rule with these members.
std::string rule_error(const std::string& members) {
  const std::string message = model_error(R"({"rules": [{)" + dephasing + "}, {" + members + "}]}");
  return message.starts_with(" rule 2: ") ? message.substr(9) : "misplaced: " + message;
}

std::string channel_error(const std::string& members) {
  const std::string message = rule_error(R"("channel": {)" + members + '}');
  return message.starts_with("'channel': ") ? message.substr(11) : "misplaced: " + message;
}

TEST_CASE("each key of a rule reaches its NoiseRule") {
  const NoiseModel model = parse_noise_model("\uFEFF// a comment\r\n{\"rules\": [{" + dephasing + R"(},
      {"gates": ["cx", "cz"], "gate_qubits": 2, "on": [4, 3.0], "targets": [1, 0, 7], "before": true,
       "channel": {"type": "pauli", "qubits": 3, "probabilities": {"X0 Z2": 0.1}}},
      {"gates": "h", )" + dephasing + "}]}");
  REQUIRE(model.rules.size() == 3);
  const NoiseRule& plain = model.rules[0];
  CHECK((plain.gates.empty() && plain.gate_qubits == 0 && plain.on.empty() && plain.targets.empty() && !plain.before));
  const NoiseRule& full = model.rules[1];
  CHECK(full.gates == std::vector<std::string>{"cx", "cz"});
  CHECK(full.gate_qubits == 2);
  CHECK(full.on == std::vector<Qubit>{4, 3});
  CHECK(full.targets == std::vector<Qubit>{1, 0, 7});
  CHECK(full.before);
  CHECK(full.channel.qubits() == 3);
  CHECK(model.rules[2].gates == std::vector<std::string>{"h"});
  CHECK(parse_noise_model(R"({"rules": []})").rules.empty());
}

TEST_CASE("malformed JSON is refused at its line and column") {
  CHECK(model_error("{\"rules\": [\n  {\"\u00E9\": 1,}\n]}").starts_with("2:11: this is not JSON: unexpected '}'"));
  CHECK(model_error("").starts_with("1:1: this is not JSON: unexpected end of input"));
  CHECK(model_error("[\nNaN]") == "2:1: this is not JSON: invalid literal");
  CHECK(model_error("{} {}").starts_with("1:4: this is not JSON"));
  CHECK(model_error(std::string(100'000, '[')) == " nests deeper than any noise model does");
  CHECK(rule_error(R"("on": [1e999])") == "number overflow parsing '1e999'");
}

TEST_CASE("no key is ignored") {
  CHECK(model_error(R"({"rule": []})") == " unknown key 'rule'; the keys here are rules, opaque");
  CHECK(model_error(R"({"rules": [], "rules": []})") == " the key 'rules' is given twice");
  CHECK(rule_error(dephasing + R"(, "gate": "h")").starts_with("unknown key 'gate'; the keys here are channel, gates"));
  CHECK(rule_error(dephasing + ", " + dephasing) == "the key 'channel' is given twice");
  CHECK(channel_error(R"("type": "dephasing", "p": 0.1, "qubits": 2)").starts_with("unknown key 'qubits'"));
}

TEST_CASE("a key may repeat in another object, but not in its own, however far apart") {
  std::string gates;
  for (int gate = 0; gate < 1000; ++gate)
    gates += "\"g" + std::to_string(gate) + R"(": {"type": "dephasing", "p": 0.1}, )";
  const auto model_with = [&](const std::string& last) {
    return R"({"opaque": {)" + gates + '"' + last + R"(": {"type": "depolarizing", "qubits": 2, "p": 0.1}}})";
  };
  const NoiseModel model = parse_noise_model(model_with("type"));
  CHECK(model.opaque_gates.size() == 1001);
  CHECK(model.opaque_gates.at("g999").qubits() == 1);
  CHECK(model.opaque_gates.at("type").qubits() == 2);
  CHECK(model_error(model_with("g0")) == " the key 'g0' is given twice");
}

TEST_CASE("a wrong rule is named, with its cause") {
  CHECK(rule_error("") == "the key 'channel' is missing");
  CHECK(rule_error(dephasing + R"(, "gates": [])") == "'gates': expected a list with at least one name, but found []");
  CHECK(rule_error(dephasing + R"(, "on": [0, -1])") == "'on': entry 2: expected the number of a qubit, but found -1");
  CHECK(rule_error(dephasing + R"(, "on": [4294967296])").starts_with("'on': entry 1: expected the number"));
  CHECK(rule_error(dephasing + R"(, "targets": [0.5])").starts_with("'targets': entry 1: expected the number"));
  CHECK(rule_error(dephasing + R"(, "gate_qubits": 0)").starts_with("'gate_qubits': expected how many qubits"));
  CHECK(rule_error(dephasing + R"(, "before": 1)") == "'before': expected true or false, but found 1");
}

TEST_CASE("a wrong channel is named, with its cause") {
  CHECK(channel_error(R"("type": "thermal")").starts_with("unknown type 'thermal'; the types are depolarizing, "));
  CHECK(channel_error(R"("type": "depolarizing", "p": 0.1)") == "the key 'qubits' is missing");
  CHECK(channel_error(R"("type": "dephasing", "p": "1%")") == R"('p': expected a number, but found "1%")");
  CHECK(channel_error(R"("type": "dephasing", "p": 2)").find("between 0 and 1") != std::string::npos);
  CHECK(channel_error(R"("type": "pauli", "qubits": 2, "probabilities": {"XZ": 0.1})") ==
        "'probabilities': 'XZ': the label 'XZ' does not say which end is qubit 0; give each operator its qubit, as in "
        "'X0 Z1'");
  CHECK(channel_error(R"("type": "pauli_lindblad", "qubits": 1, "rates": {"2 X0": 0.1})") ==
        "'rates': '2 X0': expected one Pauli string, such as 'X0 Z1'");
  CHECK(channel_error(R"("type": "unitary", "matrix": [[1, 0, 0], [1]])") ==
        "'matrix': a matrix must be square, but this one has 2 rows, and row 1 has 3 columns");
  CHECK(channel_error(R"("type": "kraus", "matrices": [[[1, 0], [0, "i"]]])") ==
        R"('matrices': matrix 1: row 2: column 2: expected a number or [real, imaginary], but found "i")");
  CHECK(channel_error(R"("type": "transfer_matrix", "matrix": [[[1, 1]]])") ==
        "'matrix': a transfer matrix must be real");
  CHECK(model_error(R"({"opaque": {"g": {"type": "unitary", "matrix": [[1, 1], [0, 1]]}}})")
            .starts_with(" opaque gate 'g': the matrix is not unitary"));
}

TEST_CASE("a model that does not fit the circuit is refused") {
  const auto error_with = [](const std::string& statements, const std::string& model) {
    return error_of([&] { parse_circuit("qreg q[2];\n" + statements, {.noise = parse_noise_model(model)}); });
  };
  CHECK(error_with("", R"({"rules": [{"gates": ["cx", "xc"], )" + dephasing + "}]}") ==
        "<text>: rule 1: gate 'xc' is not defined");
  const std::string flip = R"({"opaque": {"g": {"type": "unitary", "matrix": [[0, 1], [1, 0]]}}})";
  CHECK(error_with("opaque g a, b;", flip) == "<text>:2:8: gate 'g' acts on 2 qubits, but its channel in <text> on 1");
  CHECK(error_with("opaque g(t) a;", flip) == "<text>:2:8: gate 'g' takes angles, but its channel in <text> has none");
  CHECK(error_with("opaque g a; gate f a { g a; }\nf q;", flip) ==
        "<text>:3:1: gate 'f' cannot be simulated: 'g', which it uses, is given as a channel, which cannot be part of "
        "a definition");
}

}  // namespace
}  // namespace coset::test

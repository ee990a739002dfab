// Final measurements, parities and branches that are never taken, against closed forms.
#include <coset/io/circuit_file.hpp>
#include <coset/simulation/compile/lowering.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "simulation/support/engines.hpp"

namespace coset::test {
namespace {

doctest::Approx exactly(double value) { return doctest::Approx(value).epsilon(1e-11); }

double mean(const Circuit& circuit, const char* string, const PropagateOptions& options = {.cutoff = 1e-15}) {
  return public_engines().front()(circuit, {{string, 1}}, options).value;
}

void check_gradient(const Circuit& circuit, const char* string, const std::vector<double>& expected,
                    const PropagateOptions& options = {.cutoff = 0}) {
  const std::vector<double> gradient = public_engines().front().differentiate(circuit, {{string, 1}}, options).gradient;
  REQUIRE(gradient.size() == expected.size());
  for (std::size_t entry = 0; entry < gradient.size(); ++entry) CHECK(gradient[entry] == exactly(expected[entry]));
}

const char* const turn_and_measure = "qreg q[2]; creg c[2]; ry(0.7) q; measure q -> c;";

TEST_CASE("a measurement is final only in the last repeat") {
  const Circuit circuit = parse_circuit(turn_and_measure);
  const double cos = std::cos(0.7);
  const double sin = std::sin(0.7);
  CHECK(mean(circuit, "X0") == exactly(sin));
  PropagateOptions options{.cutoff = 0};
  options.repeat = 3;
  CHECK(mean(circuit, "Z0", options) == exactly(cos * cos * cos));
  CHECK(mean(circuit, "X0", options) == exactly(cos * cos * sin));
  // Here Z0 goes forward as a state does, and the value is its part along X0 at the end.
  options.direction = Direction::schrodinger;
  options.state = ProductState("++");
  CHECK(mean(circuit, "Z0", options) == exactly(cos * cos * sin));
  PropagateOptions twice{.cutoff = 0};
  twice.repeat = 2;
  check_gradient(circuit, "X0", {(cos * cos) - (sin * sin), 0}, twice);
}

TEST_CASE("a measurement is not final in a preparation, or once a gate or a condition follows it") {
  Circuit circuit = parse_circuit(turn_and_measure);
  PropagateOptions options;
  options.prepare = circuit;
  CHECK(mean(Circuit(2).add("h", {0}), "Z0", options) == exactly(0));
  CHECK(mean(circuit.add("h", {0}), "Z0") == exactly(0));
  CHECK(mean(circuit, "X1") == exactly(std::sin(0.7)));
  CHECK(mean(circuit.add_qubits(1).add("x", {2}).only_if({{1, true}}), "Z2") == exactly(std::cos(0.7)));
  CHECK(mean(circuit, "X1") == exactly(0));
}

TEST_CASE("a final measurement takes its noise, and still leaves X alone") {
  const NoiseRule flip{.channel = Channel::pauli(1, {{"X0", 0.1}}), .gates = {"measure"}, .on = {0}, .before = true};
  for (const Circuit& circuit : {parse_circuit(turn_and_measure, {.noise = {.rules = {flip}}}),
                                 parse_circuit(turn_and_measure).add_noise(flip)}) {
    CHECK(mean(circuit, "Z0") == exactly(0.8 * std::cos(0.7)));
    CHECK(mean(circuit, "X0") == exactly(std::sin(0.7)));
    CHECK(mean(circuit, "Z1") == exactly(std::cos(0.7)));
  }
}

/// "c[0] SIGN c[1] ..." up to c[199].
std::string chain_of(const std::string& sign) {
  std::string text = "c[0]";
  for (int bit = 1; bit < 200; ++bit) text += sign + "c[" + std::to_string(bit) + ']';
  return text;
}

TEST_CASE("a parity of 200 bits takes one hidden qubit, however it is written") {
  const std::string start = "qubit flag; qubit other; qubit[200] q; bit[200] c; c = measure q;";
  // Rotations in place of this state would split the one term in 2^200.
  std::vector<BlochVector> tilted(202, {std::sin(0.1), 0, std::cos(0.1)});
  tilted[0] = tilted[1] = {0, 0, 1};
  const PropagateOptions options{.state = ProductState(tilted)};
  const double even = std::pow(std::cos(0.1), 200);  // less the probability that it is odd
  const std::string odd = chain_of(" ^ ");
  for (const auto& [choice, sign] : std::vector<std::pair<std::string, int>>{
           {"if (" + odd + ")", 1},
           {"if (!(" + odd + "))", -1},
           {"if (" + chain_of(" ^ ~") + ")", -1},
           {"if (" + chain_of(" != ") + ")", 1},
           {"if ((" + odd + ") == false)", -1},
           {"if (" + odd + ") {} else", -1},
           {"bit p = " + odd + "; if (p == 1)", 1},
           {"bool p = false; for int i in [0:199] p = p ^ c[i]; if (p)", 1},
           {"bit p; for bit b in c { p ^= b; } if (p != 1)", -1},
           {"bool p = true; for int i in [0:199] if (c[i]) p = !p; if (p)", -1},
           {"if (popcount(c) % 2 == 1)", 1},
           {"bit[100] d = c[0:99] ^ c[100:199]; if (popcount(d) & 1)", 1},
           {"bit p; for int i in [0:199] p ^= (c >> i) & 1; if (p)", 1},
           {"def f(bit[200] b) -> bit { bit p; for bit a in b { p ^= a; } return p; } if (!f(c))", -1},
           {"if ((" + chain_of(" + ") + ") & 1)", 1},
           {"uint n = 0; for int i in [0:199] if (c[i]) n += 1; if (n % 2 == 0)", -1},
       }) {
    CAPTURE(choice);
    const Circuit circuit = parse_circuit(start + choice + " x flag;");
    CHECK(mean(circuit, "Z0", options) == exactly(sign * even));
    detail::QubitNumbering numbering;
    detail::lower(circuit, numbering);
    CHECK(numbering.size() == 200 + 1 + 1);
  }
  const std::string both = "ry(1) other; bit d = measure other; if (" + odd + " && d) x flag;";
  CHECK(mean(parse_circuit(start + both), "Z0", options) == exactly(1 - ((1 - even) * (1 - std::cos(1)) / 2)));
}

TEST_CASE("a parity follows bits that are measured again, also under a condition") {
  Circuit circuit(5);
  circuit.add_bits(2).add("ry", {0}, {0.5}).add("ry", {1}, {0.9}).measure(0, 0).measure(1, 1);
  const std::size_t parity = circuit.add_parity({0, 1});
  circuit.add("x", {2}).only_if({{parity, true}});
  circuit.add("x", {0}).measure(0, 0).add("x", {3}).only_if({{parity, true}});
  // Where the parity is odd, a flip of the second bit makes it even.
  circuit.add("x", {1}).measure(1, 1).only_if({{parity, true}}).add("x", {4}).only_if({{parity, false}});
  CHECK(mean(circuit, "Z2") == exactly(std::cos(0.5) * std::cos(0.9)));
  CHECK(mean(circuit, "Z2 Z3") == exactly(-1));
  CHECK(mean(circuit, "Z4") == exactly(-1));
  CHECK(circuit.sources_of(circuit.add_parity({parity, 0})) == std::vector<std::size_t>{1});
  CHECK_THROWS_AS(circuit.measure(0, parity), std::invalid_argument);
  CHECK_THROWS_AS(circuit.add_parity({9}), std::invalid_argument);
}

TEST_CASE("each angle under an 'if' has one entry in the gradient") {
  const double slope = -std::sin(0.4);
  check_gradient(parse_circuit("qreg q[1]; creg c[1]; if (c == 1) rx(1) q; ry(0.4) q;"), "Z0", {0, slope});
  const std::string start = "qubit[3] q; bit[2] c; gate g a { rx(1) a; h a; } int n = 0;";
  for (const char* never : {
           "if (c[0]) rx(1) q[0];",
           "if (false) g q[0];",
           "if (true) {} else { n = 7; reset q; rx(1) q[0]; }",
           "c = measure q[1:2]; if (c[0]) if (!c[0]) rx(1) q[0];",
           "switch (int(c)) { case 1 { rx(1) q[0]; } default { } }",
           "for int i in [0:1] { if (i == 0) { if (c[i]) { rx(1) q[0]; break; } } }",
           "if (n > 5) { while (n < 9) { rx(1) q[0]; n += 1; } rx(1) q[99]; }",
       }) {
    CAPTURE(never);
    check_gradient(parse_circuit(start + never + "ry(0.4) q[n];"), "Z0", {0, slope});
  }

  const Circuit in_two_cases =
      parse_circuit("input float t; qubit[3] q; bit[2] c; h q[1:2]; c = measure q[1:2]; if (c != 3) rx(2 * t) q[0];",
                    {.parameters = {{"t", 0.2}}});
  check_gradient(in_two_cases, "Z0", {0.75 * slope});
  CHECK(public_engines().front().differentiate(in_two_cases, {{"Z0", 1}}, {}).parameter_gradient.at(0) ==
        exactly(1.5 * slope));
  CHECK(mean(Circuit(in_two_cases).set_parameter("t", 0.5), "Z0") == exactly(0.25 + (0.75 * std::cos(1))));
}

}  // namespace
}  // namespace coset::test

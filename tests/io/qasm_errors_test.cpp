#include <coset/io/circuit_file.hpp>

#include <doctest/doctest.h>

#include <string>

#include "error_of.hpp"

namespace coset::test {
namespace {

/// The message without the name "<text>:".
std::string error_in_program(const std::string& program) {
  return error_of([&] { parse_circuit(program); }).substr(7);
}

/// `statements` start on line 2.
std::string error(const std::string& statements) {
  return error_in_program("qreg q[3]; qreg r[2]; creg c[3];\n" + statements);
}

TEST_CASE("an error holds its place and cause") {
  try {
    parse_circuit("qreg q[2];\ngate majority a, b, c { }\n  majority q[0], q[1];");
    FAIL("nothing was thrown");
  } catch (const InputError& error) {
    CHECK(std::string(error.what()) == "<text>:3:3: gate 'majority' takes 3 qubits, but 2 were given");
    CHECK(error.line() == 3);
    CHECK(error.column() == 3);
    CHECK(std::string(error.cause()) == "gate 'majority' takes 3 qubits, but 2 were given");
  }
}

TEST_CASE("wrong syntax") {
  CHECK(error("h q[0]\nx q[0];") == "3:1: expected ',' or ';', but found 'x'");
  CHECK(error("h q[0") == "2:6: expected ']', but found the end of the text");
  CHECK(error("h q[-1];") == "2:5: expected a whole number, but found '-'");
  CHECK(error("h q[1.0];") == "2:5: expected a whole number, but found '1.0'");
  CHECK(error("# note") == "2:1: expected a statement, but found '#'");
  CHECK(error("\u2192") == "2:1: expected a statement, but found '\u2192' (U+2192)");
  CHECK(error("\xE9") == "2:1: expected a statement, but found the byte 0xE9");
  CHECK(error("include \"a;") == "2:9: this quote is not closed");
  CHECK(error("/* h q;") == "2:1: this comment has no closing '*/'");
  CHECK(error("OPENQASM 2.0;") == "2:1: 'OPENQASM' must be the first statement of a file");
  CHECK(error_in_program("// nothing") == " declares no qubits; expected a line like 'qreg q[2];'");
}

TEST_CASE("wrong calls") {
  CHECK(error("w q;") == "2:1: gate 'w' is not defined");
  CHECK(error("RX(1) q;") == "2:1: gate 'RX' is not defined; did you mean 'rx'?");
  CHECK(error("rx q;") == "2:1: gate 'rx' takes 1 angle, but none was given");
  CHECK(error("rx(0,5) q;") == "2:1: gate 'rx' takes 1 angle, but 2 were given");
  CHECK(error("cx q[0];") == "2:1: gate 'cx' takes 2 qubits, but 1 was given");
  CHECK(error("cx r[1], r[1];") == "2:10: qubit r[1] is given twice");
  CHECK(error("cx q[1], q;") == "2:10: qubit q[1] is given twice");
  CHECK(error("cx q, r;") == "2:7: registers in one statement must have one size, but 'q' has 3 and 'r' has 2");
}

TEST_CASE("wrong registers") {
  CHECK(error("h r[2];") == "2:5: index '2' is outside register 'r', which has 2 qubits, numbered from 0");
  CHECK(error("h r[18446744073709551616];").starts_with("2:5: index '18446744073709551616' is outside"));
  CHECK(error("barrier s;") == "2:9: register 's' is not declared");
  CHECK(error("h c;") == "2:3: register 'c' holds bits, but a qubit is needed here");
  CHECK(error("creg q[1];") == "2:6: 'q' is already declared at <text>:1:6");
  CHECK(error("qreg s[1000000000000];") == "2:8: register 's' takes the circuit past the limit of 1,000,000 qubits");
  CHECK(error("qreg s[999996];") == "2:8: register 's' takes the circuit past the limit of 1,000,000 qubits");
  CHECK(error("measure q -> c[0];") == "2:14: a measurement takes a qubit to a bit, or a register to a register");
  CHECK(error("measure r -> c;").starts_with("2:14: registers in one statement must have one size"));
}

TEST_CASE("wrong angles") {
  CHECK(error("rx(1/0) q;") == "2:4: an angle must be finite, but this one is infinite");
  CHECK(error("u2(1, sqrt(-1)) q;") == "2:7: an angle must be finite, but this one is NaN");
  CHECK(error("rx(-inf) q;") == "2:5: an angle must be finite, but this one is 'inf'");
  CHECK(error("rx(1e999) q;") == "2:4: the number '1e999' is too large");
  CHECK(error("rx(theta) q;") == "2:4: unknown parameter 'theta'");
  CHECK(error("rx(log(2)) q;") == "2:4: unknown function 'log'");
  CHECK(error("rx(2pi) q;") == "2:5: expected ',' or ')', but found 'pi'");
  CHECK(error("gate g(s, t) a { rx(s / t) a; }\ng(0, 1) q;\ng(1, 0) q;").starts_with("4:1: gate 'g' has an angle"));
}

TEST_CASE("wrong definitions") {
  CHECK(error("gate h a { h a; }") == "2:12: gate 'h' calls itself");
  CHECK(error("gate g a { }\ngate g a { }") == "3:6: gate 'g' is already declared at <text>:2:6");
  CHECK(error("gate g a { h q; }") == "2:14: 'q' is not a qubit of gate 'g'");
  CHECK(error("gate g a { h a[0]; }") == "2:15: the qubits of a gate definition take no index");
  CHECK(error("gate g a { cx a, a; }") == "2:18: qubit 'a' is given twice");
  CHECK(error("gate g a { cx a; }") == "2:12: gate 'cx' takes 2 qubits, but 1 was given");
  CHECK(error("gate g(a) a { }") == "2:11: the gate already has a parameter or qubit named 'a'");
  CHECK(error("gate g(pi) a { }") == "2:8: 'pi' is a reserved word");
  CHECK(error("gate CX a, b { }") == "2:6: 'CX' is a reserved word");
  CHECK(error("gate g a { measure a -> c; }") == "2:12: 'measure' cannot be used inside the definition of gate 'g'");
  CHECK(error("gate g(t) a { rx(t) a; } g(0.8j) q;") == "2:31: expected ',' or ')', but found 'j'");
  CHECK(error("gate g a { h a;") == "2:16: expected a gate or '}', but found the end of the text");
}

TEST_CASE("an opaque gate cannot be applied") {
  const std::string unknown = " is opaque, and neither the circuit nor a noise model says what it does";
  CHECK(error("opaque ecr a;\necr q;") == "3:1: gate 'ecr' cannot be simulated: it" + unknown);
  CHECK(error("opaque m a; gate g a { m a; h a; }\ng q;") ==
        "3:1: gate 'g' cannot be simulated: 'm', which it uses," + unknown);
}

TEST_CASE("wrong conditions") {
  CHECK(error("if (c = 1) x q;") == "2:7: expected '==', but found '='");
  CHECK(error("if (q == 1) x q;") == "2:5: register 'q' holds qubits, but a bit is needed here");
  CHECK(error("if (c == 1.0) x q;") == "2:10: expected a whole number, but found '1.0'");
  CHECK(error("if (c == 101) x q;") == "2:10: the decimal number '101' does not fit in 3 bits");
  CHECK(error("if (c == " + std::string(2001, '1')) == "2:10: the number is above the limit of 2,000 digits");
  CHECK(error("if (c == 1) if (c == 1) x q;") ==
        "2:13: only a gate, 'measure' or 'reset' can have a condition, not 'if'");
  CHECK(error("measure q -> c; if (c == 0) measure q -> c; h q;")
            .starts_with("2:29: this is under a condition on a bit"));
  CHECK(error("qreg s[17]; creg d[17]; measure s -> d;\nif (d == 0) x q;") ==
        "3:5: a condition on register 'd' is above the limit of 16 measured bits");
}

TEST_CASE("versions are not mixed") {
  CHECK(error_in_program("OPENQASM 4.0;") == "1:10: OpenQASM 4.0 is not supported; 2.0, 3.0 and 3.1 are");
  CHECK(error("include \"stdgates.inc\";").starts_with("2:10: 'stdgates.inc' belongs to OpenQASM 3"));
  CHECK(error("qubit[2] s;") == "2:1: 'qubit' belongs to OpenQASM 3; start the file with 'OPENQASM 3.0;'");
}

TEST_CASE("deep nesting is refused before the stack or the memory runs out") {
  for (const std::string opening : {"(", "-", "2^", "sin("}) {
    std::string angle;
    for (int i = 0; i < 100'000; ++i) angle += opening;
    CHECK(error("rx(" + angle).ends_with("nest deeper than the limit of 256 levels"));
  }

  const auto tower = [](int levels, int calls) {
    std::string text = "gate g0 a { t a; }";
    for (int level = 1; level <= levels; ++level) {
      text += "gate g" + std::to_string(level) + " a {";
      for (int i = 0; i < calls; ++i) text += 'g' + std::to_string(level - 1) + " a;";
      text += '}';
    }
    return text + "\ng" + std::to_string(levels) + " q;";
  };
  CHECK(error(tower(2000, 1)).find("gate 'g1000' nests") != std::string::npos);
  CHECK(error(tower(100, 2)).starts_with("3:1: 'g100' takes the circuit past the limit of 100,000,000 gates"));
}

}  // namespace
}  // namespace coset::test

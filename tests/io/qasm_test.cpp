#include <coset/io/circuit_file.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <string>

#include "circuit_listing.hpp"
#include "error_of.hpp"
#include "scratch_folder.hpp"

namespace coset::test {
namespace {

double angle_of(const std::string& expression) {
  const Circuit circuit = parse_circuit("qreg q[1]; rz(" + expression + ") q[0];");
  return circuit[0].angles[0];
}

TEST_CASE("qubits are numbered across registers in their order") {
  const Circuit circuit = parse_circuit(R"(OPENQASM 2.0; include "qelib1.inc";
      qreg b[2]; creg c[5]; h b[1]; qreg none[0]; qreg a[3]; CX a[2], b[0]; U(1, 2, 3) a[0];)");
  CHECK(circuit.qubits() == 5);
  CHECK(listing(circuit) == "h 1; CX 4 0; U(1)(2)(3) 2; ");
}

TEST_CASE("a gate on registers is applied to each of their qubits") {
  CHECK(gates_of("qreg a[2]; qreg b[2]; rx(0.5) a;") == "rx(0.5) 0; rx(0.5) 1; ");
  CHECK(gates_of("qreg a[2]; qreg b[2]; cx a, b;") == "cx 0 2; cx 1 3; ");
  CHECK(gates_of("qreg a[2]; qreg b[2]; cx a[1], b;") == "cx 1 2; cx 1 3; ");
  CHECK(gates_of("qreg a[0]; qreg b[1]; h a; x b;") == "x 0; ");
}

TEST_CASE("angles follow the usual precedence") {
  CHECK(angle_of("1 + 2 * 3") == 7);
  CHECK(angle_of("(1 + 2) * 3") == 9);
  CHECK(angle_of("8 - 2 - 1") == 5);
  CHECK(angle_of("8 / 2 / 2") == 2);
  CHECK(angle_of("1 / 5") == 0.2);
  CHECK(angle_of("-2^2") == -4);
  CHECK(angle_of("2^-1") == 0.5);
  CHECK(angle_of("2^3^2") == 512);
  CHECK(angle_of("2 * -+3") == -6);
  CHECK(angle_of(".5e1 + 2. + 1E-1") == 7.1);
  CHECK(angle_of("\u2212\u03C0/2") == -std::numbers::pi / 2);
}

TEST_CASE("angles may use each function") {
  CHECK(angle_of("sin(0.5)") == doctest::Approx(std::sin(0.5)));
  CHECK(angle_of("cos(0.5)") == doctest::Approx(std::cos(0.5)));
  CHECK(angle_of("tan(0.5)") == doctest::Approx(std::tan(0.5)));
  CHECK(angle_of("asin(0.5)") == doctest::Approx(std::asin(0.5)));
  CHECK(angle_of("acos(0.5)") == doctest::Approx(std::acos(0.5)));
  CHECK(angle_of("atan(0.5)") == doctest::Approx(std::atan(0.5)));
  CHECK(angle_of("exp(0.5)") == doctest::Approx(std::exp(0.5)));
  CHECK(angle_of("ln(0.5)") == doctest::Approx(std::log(0.5)));
  CHECK(angle_of("sqrt(0.5)") == doctest::Approx(std::sqrt(0.5)));
}

TEST_CASE("a long angle needs no deep stack") {
  std::string sum = "0";
  for (int i = 0; i < 200'000; ++i) sum += "+1";
  CHECK(angle_of(sum) == 200'000);
}

TEST_CASE("a defined gate is kept as it was written") {
  const Circuit circuit = parse_circuit(R"(
      gate nothing() a { }
      gate pair(s, t) a, b { rz(s / t) a; barrier a, b; nothing b; cx b, a; }
      qreg q[2];
      pair(1, 2) q[1], q[0];)");
  CHECK(listing(circuit) == "pair(1)(2) 1 0; ");
  CHECK(circuit.find_gate("pair") == GateSignature{.qubits = 2, .angles = 2});
}

TEST_CASE("a file's own definition hides a built-in gate from there on") {
  CHECK(gates_of("qreg q[2]; cu(1, 2, 3, 4) q[0], q[1]; gate cu a, b { cx a, b; } cu q[0], q[1];") ==
        "cu(1)(2)(3)(4) 0 1; cu 0 1; ");
}

TEST_CASE("an opaque declaration of a known gate means that gate") {
  CHECK(gates_of("opaque ecr q0, q1; opaque delay(param0) q0; qreg q[2]; delay(160.0) q[0]; ecr q[1], q[0];") ==
        "ecr 1 0; ");
  CHECK(gates_of("opaque magic a; gate unused a { magic a; } qreg q[1]; x q;") == "x 0; ");
}

TEST_CASE("what other tools export beyond the specification is read") {
  CHECK(gates_of("opaque delay(t) a; opaque delay_1403(t) a; qreg q[1]; delay(8) q; x q; delay_1403(16) q;") ==
        "x 0; ");
  CHECK(gates_of("qreg q[2]; gphase(0.3) ; gate g a { gphase(1) a; } gphase(0.3) q[0], q[1]; x q[1];") == "x 1; ");
  CHECK(gates_of(R"(include "hqslib1_dev.inc"; qreg q[2]; creg c[1];
      U1q(1, 2) q[0]; sleep(1) q[0]; order2 q[0], q[1]; barrier q[0], c[0]; RZZ(3) q[0], q[1]; Rz(4) q[1];)") ==
        "r(1)(2) 0; rzz(3) 0 1; rz(4) 1; ");
  CHECK(gates_of("opaque mcx a, b, c; qreg q[3]; mcx q[2], q[1], q[0];") == "ctrl @ ctrl @ x 2 1 0; ");
  const std::string start = "qreg q[3]; creg c[2]; creg d[1]; measure q[0] -> c[0]; measure q[1] -> c[1];";
  const std::string measured = "measure 0 to 0; measure 1 to 1; ";
  CHECK(gates_of(start + "d[0] = (c[0] ^ c[1]); if (d[0] == 1) rx(1/2) q[2];") == measured + "rx(0.5) 2 if 3; ");
  CHECK(gates_of(start + "if (c != 0) x q[2];") == measured + "x 2 if 0 unless 1; x 2 if 1; ");
  CHECK(gates_of(start + "if (c >= 2) d = 1; if (d == 0) x q[2];") == "measure 1 to 1; x 2 unless 1; ");
}

TEST_CASE("barriers, delays and final measurements are left out") {
  CHECK(gates_of(R"(qreg q[2]; creg c[2];
      h q[0]; barrier q; measure q[0] -> c[0];
      x q[1]; barrier q[0], q[1]; delay(5) q; measure q -> c; barrier;)") == "h 0; x 1; ");
}

TEST_CASE("a measurement is kept if its qubit is used or its bit is read later") {
  const std::string start = "qreg q[2]; creg c[2]; creg d[1]; measure q -> c; ";
  CHECK(gates_of(start + "h q[1];") == "measure 1 to 1; h 1; ");
  CHECK(gates_of(start + "if (d == 1) h q[1];") == "measure 1 to 1; h 1 if 3; ");
  CHECK(gates_of(start + "reset q;") == "measure 0 to 0; measure 1 to 1; reset 0; reset 1; ");
  CHECK(gates_of(start + "qreg r[1]; if (c == 2) x r;") == "measure 0 to 0; measure 1 to 1; x 2 unless 0 if 1; ");
  CHECK(gates_of(start + "qreg r[1]; if (c[1] == 1) x r;") == "measure 1 to 1; x 2 if 1; ");
  CHECK(gates_of(start + "measure q[0] -> d; if (d == 1) reset q[1]; measure q -> c;") ==
        "measure 0 to 0; measure 1 to 1; measure 0 to 2; reset 1 if 2; ");
  CHECK(gates_of("qreg q[2]; creg c[1]; if (c == 0) x q[1]; measure q[0] -> c;") == "x 1; ");
}

TEST_CASE("a condition goes on each turn of its statement, and on nothing else") {
  const std::string start = "qreg a[1]; qreg q[2]; creg c[1]; creg d[2]; measure a -> c; ";
  CHECK(gates_of(start + "if (c == 1) x q; z a;") == "measure 0 to 0; x 1 if 0; x 2 if 0; z 0; ");
  CHECK(gates_of(start + "if (c == 0) measure q -> d; h q[1];") == "measure 0 to 0; measure 2 to 2 unless 0; h 2; ");
  CHECK(gates_of(start + "z a; if (c == 1) delay(1) q;") == "measure 0 to 0; z 0; ");
}

TEST_CASE("a condition may be on a register of any width") {
  const std::string start = "qreg q[2]; creg c[1000000000]; measure q[0] -> c[70]; ";
  CHECK(gates_of(start + "if (c == 1180591620717411303424) x q[1];") == "measure 0 to 70; x 1 if 70; ");  // 2^70
  // Bits 2 and 3 were never measured, so the gate waits for a new bit that stays 0.
  CHECK(gates_of(start + "if (c == 012) x q[1];") == "x 1 if 1000000000; ");
}

TEST_CASE("layout makes no difference") {
  CHECK(
      gates_of("\uFEFFOPENQASM 2.0;\r\n// caf\xE9\r\n\r\nqreg\tq [ 2 ] ;;\r\n/* a\r\nb */ cx\r\nq[0],\u00A0q[1];//") ==
      "cx 0 1; ");
  CHECK(gates_of("gate g(\u03B8_0) a { rx(\u03B8_0) a; } qreg q[1]; g(1) q;") == "g(1) 0; ");
}

TEST_CASE("an include is relative to the file that holds it") {
  const ScratchFolder folder;
  folder.write("main.qasm",
               "include \"my g\u00E4tes/outer.inc\"; qreg q[1]; outer q; include 'x.inc'; include 'x.inc';");
  folder.write("my g\u00E4tes/outer.inc", "include \"inner.inc\"; gate outer a { inner a; }");
  folder.write("my g\u00E4tes/inner.inc", "gate inner a { h a; }");
  folder.write("inner.inc", "this is the wrong file");
  folder.write("x.inc", "x q;");
  CHECK(listing(read_circuit(folder / "main.qasm")) == "outer 0; x 0; x 0; ");
}

TEST_CASE("faults of includes name the file at fault") {
  const ScratchFolder folder;
  const std::string root = folder.path().string();
  const auto error = [&] { return error_of([&] { read_circuit(folder / "main.qasm"); }); };

  folder.write("main.qasm", "qreg q[1];\ninclude \"a.inc\";");
  CHECK(error() == root + "/main.qasm:2:9: cannot include '" + root + "/a.inc': No such file or directory");

  folder.write("a.inc", "\n\n  h r;");
  CHECK(error() == root + "/a.inc:3:5: register 'r' is not declared");

  folder.write("a.inc", "include \"b.inc\";");
  folder.write("b.inc", "include \"./a.inc\";");
  CHECK(error() == root + "/b.inc:1:9: the includes form a cycle: a.inc -> b.inc -> a.inc");

  folder.write("a.inc", "include \"0\";");
  for (int i = 0; i < 200; ++i) folder.write(std::to_string(i), "include \"" + std::to_string(i + 1) + "\";");
  CHECK(error() == root + "/98:1:9: includes nest deeper than the limit of 100 files");
}

}  // namespace
}  // namespace coset::test

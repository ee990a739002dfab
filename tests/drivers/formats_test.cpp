// The flags for formats, in each subcommand that has them.
#include <cmath>
#include <numbers>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

TEST_CASE_FIXTURE(Command, "--set gives the inputs of the circuit and of its preparation") {
  folder.write("c.qasm",
               "OPENQASM 3.0;\ninput float theta;\ninput int n;\nqubit[2] q;\nfor int i in [1:n] rx(theta) q[0];");
  folder.write("p.qasm", "input angle phi; qubit[2] q; rx(phi) q;");
  const Words inputs = {"--set", "theta=-pi/8", "--set", "n=3"};
  CHECK(value("Z0", inputs) == near(std::cos(3 * std::numbers::pi / 8)));
  CHECK(value("Z0", {"--set", "theta=1/5", "--set", "n=1", "--set", "phi=0.1", "--prepare", "p.qasm"}) ==
        near(std::cos(0.3)));

  check_refused(run("Z0", {"--set", "n=1"}), 1, "c.qasm:2:13: the input 'theta' has no value; give it one with --set");
  check_refused(run("Z0", {"--set", "theta=1", "--set", "n=1", "--set", "m=1"}), 2, "no input of that name");
  check_refused(run("Z0", {"--set", "n=1", "--set", "n=2"}), 2, "--set gives 'n' twice");
  check_refused(run("Z0", {"--set", "theta"}), 2, "--set must be a name and its value");
  check_refused(run("Z0", {"--set", "theta=0,5"}), 2, "--set 'theta=0,5': expected the end of the value");
  check_refused(run("Z0", {"--set", "theta=1/0"}), 2, "must be finite");
  subcommand = "converge";
  CHECK(Json::parse(run("Z0", {"--set", "theta=1", "--set", "n=2", "--json"}).out).at("value").get<double>() ==
        near(std::cos(2)));
}

TEST_CASE_FIXTURE(Command, "warnings go to the standard error stream") {
  CHECK(report("Z0", {"--cutoff", "0.5", "--output", "cut.h5"}).at("dropped_l1") > 0);
  const Outcome outcome = run("cut.h5", {"--json"});
  CHECK(outcome.err.starts_with("coset: warning: cut.h5: its sum was truncated"));
  CHECK(Json::parse(outcome.out).at("value").get<double>() == near(std::cos(0.3) * std::cos(0.3)));
}

TEST_CASE_FIXTURE(Command, "--observable takes the detectors of a Stim circuit beside its qubits") {
  circuit = "code.txt";
  folder.write(circuit, "X_ERROR(0.1) 0\nM(0.25) 0 1\nDETECTOR rec[-2]\nOBSERVABLE_INCLUDE(0) rec[-1]");
  const Json reports = report("L0", {"--observable", "Z0", "--observable", "D0", "--state", "01"}).at("observables");
  check_near({reports[0]["value"], reports[1]["value"], reports[2]["value"]}, {-0.5, 0.8, 0.4});
  CHECK(value("D0", {"--repeat", "2", "--output", "result.h5"}) == near(0.32));
  CHECK(run("D0").out.starts_with("code.txt: 2 qubits"));

  folder.write("p.stim", "M(0.1) 0\nCX rec[-1] 1");
  CHECK(value("Z1", {"--prepare", "p.stim", "--state", "10"}) == near(-0.8));
  CHECK(value("L0", {"--prepare", "p.stim"}) == near(0.4));

  check_refused(run("D1"), 1, "code.txt: has no 'D1': it has 1 detector");
  check_refused(run("D0", {"--observable", "Z2"}), 2, "qubit 2 is outside the circuit, which has 2 qubits");
  check_refused(run("D0", {"--direction", "schrodinger"}), 2, "cannot be combined with --direction");
  folder.write("D0", "Z0");
  check_refused(run("D0"), 2, "is both a file and the name of a detector");
}

TEST_CASE_FIXTURE(Command, "each subcommand asks for --qubit-order, and follows it") {
  write_circuit("x q[0];");
  folder.write("s\u00FCm 1.csv", "label,coefficient\r\nIZ,2\r\n");
  CHECK(value("s\u00FCm 1.csv", {"--qubit-order", "right"}) == -2);
  CHECK(value("IZ", {"--qubit-order", "left"}) == 1);
  check_refused(run("IZ"), 2, "give --qubit-order left, or --qubit-order right");
  check_refused(run("IZ", {"--qubit-order", "big"}), 2, "--qubit-order must be left or right");

  for (Words words : std::vector<Words>{{"converge", "c.qasm", "--observable"},
                                        {"run", "c.qasm", "--observable", "Z0", "--overlap"},
                                        {"evolve", "--time", "1", "--steps", "1", "--observable", "X0"},
                                        {"groups"},
                                        {"sum", "add", "X0"}}) {
    CAPTURE(words[0]);
    words.emplace_back("s\u00FCm 1.csv");
    check_refused(run_coset(folder, words), 1, "1.csv:2:1: the label 'IZ' does not say which end is qubit 0");
    words.insert(words.end(), {"--qubit-order", "right"});
    const Outcome outcome = run_coset(folder, words);
    CHECK(outcome.status == 0);
    if (words[0] == "groups" || words[0] == "sum") CHECK(contains(outcome.out, "2 Z0\n"));
  }
}

}  // namespace
}  // namespace coset::test

// The command's inputs must fit each other, and each refusal's advice must lead to the value.
#include <cmath>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

TEST_CASE_FIXTURE(Command, "a short label is refused, and 'sum scale' puts it on the first qubits") {
  folder.write("c.qasm", "qubit[3] q; x q[1];");
  const Words right = {"--qubit-order", "right"};
  check_refused(run("ZI", right), 2, "the label 'ZI' is for 2 qubits, but the circuit has 3");
  check_refused(run("Z0", {"--overlap", "ZI", "--qubit-order", "right"}), 2, "but the circuit has 3");
  CHECK(value(run_coset(folder, {"sum", "scale", "ZI", "1", "--qubit-order", "right"}).out) == -1);
  check_refused(run_coset(folder, {"sum", "add", "ZI", "ZII", "--qubit-order", "right"}), 2,
                "the second sum has labels for 3 qubits, but the first has 2");
}

TEST_CASE_FIXTURE(Command, "an evolution has the qubits of its Hamiltonian's labels") {
  subcommand = "evolve";
  circuit = "IIX";
  Words flags = {"--time", "0.2", "--steps", "1", "--qubit-order", "right"};
  CHECK(value("IIZ", flags) == near(std::cos(0.4)));
  flags.insert(flags.end(), {"--state", "0000"});
  check_refused(run("Z0", flags), 2, "the Hamiltonian has labels for 3 qubits, but the circuit has 4");
}

TEST_CASE_FIXTURE(Command, "beside --qubit-order right, a state must say which end is qubit 0") {
  folder.write("c.qasm", "qubit[3] q;");
  folder.write("bloch.txt", "0 0 1\n0 0 1\n0 0 -1\n");
  for (const std::string name : {"run", "converge"}) {
    subcommand = name;
    check_refused(run("IIZ", {"--qubit-order", "right", "--state", "001"}), 2, "give --state-order right");
    CHECK(value("IIZ", {"--qubit-order", "right", "--state", "001", "--state-order", "right"}) == -1);
    CHECK(value("IIZ", {"--qubit-order", "right", "--state", "001", "--state-order", "left"}) == 1);
  }
  CHECK(value("IIZ", {"--qubit-order", "right", "--state", "101"}) == -1);
  CHECK(value("IIZ", {"--qubit-order", "left", "--state", "001"}) == -1);
  CHECK(value("ZII", {"--qubit-order", "right", "--state", "bloch.txt"}) == -1);
  check_refused(run("Z0", {"--state", "bloch.txt", "--state-order", "right"}), 2, "--state-order is for labels");
  check_refused(run("Z0", {"--state-order", "right"}), 2, "--state-order needs --state");
}

TEST_CASE_FIXTURE(Command, "--u-phase says what a controlled U means, in a circuit and in a preparation") {
  // Qiskit's U(pi, 0, pi) is X, and that of the specification is iX.
  folder.write("c.qasm", "OPENQASM 3; qubit[2] q; h q[0]; ctrl @ U(pi, 0, pi) q[0], q[1];");
  for (const std::string name : {"run", "converge"}) {
    subcommand = name;
    check_refused(run("X0 X1"), 1, "--u-phase qiskit");
    CHECK(value("X0 X1", {"--u-phase", "qiskit"}) == near(1));
    CHECK(value("Y0 X1", {"--u-phase", "spec"}) == near(1));
  }
  subcommand = "evolve";
  circuit = "X0";
  CHECK(value("X0 X1", {"--time", "1", "--steps", "1", "--prepare", "c.qasm", "--u-phase", "qiskit"}) == near(1));
  check_refused(run("Z0", {"--time", "1", "--steps", "1", "--u-phase", "ibm"}), 2, "must be spec or qiskit");
}

TEST_CASE_FIXTURE(Command, "an evolution keeps the limit on qubits") {
  std::string vectors;
  for (int qubit = 0; qubit <= 1'000'000; ++qubit) vectors += "0 0 1\n";
  folder.write("wide.txt", vectors);
  for (const std::string name : {"evolve", "converge"}) {
    subcommand = name;
    circuit = "X4000000000";
    check_refused(run("Z0", {"--time", "1", "--steps", "1"}), 2, "above the limit of 1,000,000");
  }
  circuit = "X0";
  check_refused(run("Z0", {"--time", "1", "--steps", "1", "--state", "wide.txt"}), 2, "above the limit of 1,000,000");
  circuit = "X999999";
  CHECK(value("Z999999", {"--time", "1", "--steps", "1"}) == near(std::cos(2)));
}

TEST_CASE_FIXTURE(Command, "nothing that a terminal would obey is printed") {
  // An escape, a bell, the control sequence introducer of C1, and a right-to-left override.
  const std::string controls = {'\x1B', '\a', '\xC2', '\x9B', '\xE2', '\x80', '\xAE'};
  const std::string spelled = R"(\u001B\u0007\u009B\u202E)";
  const std::string name = "c" + controls + ".qasm";
  folder.write(name, "qubit q;");
  folder.write("include.qasm", "include \"" + controls + "\";");
  folder.write("sum.json", R"([{"label": "Z0", ")" + controls + R"(": 1}])");
  for (const Words& words : std::vector<Words>{
           {"run", name, "--observable", "Z0", "--output", controls + ".h5"},
           {"inspect", controls + ".h5"},
           {"inspect", controls + ".h5", "--json"},
           {"inspect", name},
           {"run", "include.qasm", "--observable", "Z0"},
           {"run", "c.qasm", "--observable", "sum.json"},
           {"run", "c.qasm", "--observable", "Z0 #" + controls, "--observable", "Z1", "--json"},
           {"run", "c.qasm", "--observable", "Z0", "--cutoff", controls},
           {"run", "c.qasm", "--observable", "Z0", "--json=" + controls},
           {"run", "c.qasm", "--observable", "Z0", "--output", controls + "/r.h5"},
           {"run", "c.qasm", "--observable", "Z0", "--checkpoint", name, "--resume"},
           {controls},
       }) {
    const Outcome outcome = run_coset(folder, words);
    const std::string printed = outcome.out + outcome.err;
    CAPTURE(printed);
    CHECK(printed.find_first_of(controls) == std::string::npos);
    CHECK((contains(printed, spelled) || contains(printed, R"(\u001b\u0007\u009B\u202E)")));
  }
  const Outcome shown = run_coset(folder, {"inspect", controls + ".h5", "--json"});
  CHECK(Json::parse(shown.out).at("settings").at("circuit") == name);
}

}  // namespace
}  // namespace coset::test

#include <cmath>
#include <support/shared_folder.hpp>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

/// U turns Z0 into a sum of Z0 and Y0, and the kick shrinks the second.
struct EchoCommand : Command {
  EchoCommand() {
    subcommand = "echo";
    write_circuit("rx(0.7) q[0];\nry(1) q[1];\nrz(0.4) q[0];\nry(-1) q[1];\nrx(-0.7) q[0];\n");
  }

  double exact = std::pow(std::cos(0.7), 2) + std::pow(std::sin(0.7), 2) * std::cos(0.4);
};

TEST_CASE_FIXTURE(EchoCommand, "echo gives its value as JSON and as a table") {
  const Json printed = report("2 Z0", {"--tolerance", "1e-6"});
  CHECK(printed.at("value").get<double>() == near(4 * exact));
  CHECK(printed.at("uncertainty_kind") == "bound");
  CHECK(printed.at("tolerance_met") == true);
  CHECK(printed.at("rotations") == 1);
  CHECK(printed.at("kick_rotations") == 1);
  CHECK(printed.at("runs").at(0).at("samples") == 1);

  const Outcome outcome = run("Z0");
  CHECK(contains(outcome.out, "1 rotation between the observable and a kick of 1"));
  CHECK(contains(outcome.out, "echo 0.967239"));
}

TEST_CASE_FIXTURE(EchoCommand, "echo refuses flags that do not go together, and a circuit that is not unitary") {
  check_refused(run("Z0", {"--terms", "8"}), 2, "give both --terms and --samples");
  check_refused(run("Z0", {"--terms", "8", "--samples", "8", "--max-seconds", "1"}), 2, "make one run");
  check_refused(run("Z0", {"--cutoff", "1e-3"}), 2, "unknown flag '--cutoff'");
  write_circuit("h q[0];\nreset q[0];\n");
  check_refused(run("Z0", {"--json"}), 1, "gate 1 ('reset')");
}

TEST_CASE_FIXTURE(KickedIsing, "converge points to echo where a string's own coefficient is out of its reach") {
  subcommand = "converge";
  CHECK(contains(run("X62", {"--overlap", "X62", "--repeat", "20", "--cutoffs", "0.01"}).out, "'coset echo'"));
  CHECK(!contains(run("X62", {"--overlap", "Z62", "--repeat", "20", "--cutoffs", "0.01"}).out, "'coset echo'"));
}

TEST_CASE_FIXTURE(EchoCommand, "echo comes within 0.02 of the public value for 49 qubits and 648 gates") {
  const auto file = shared_file("reference/challenges/echo_49x648.qasm");
  if (!file) return;
  circuit = *file;
  CHECK(std::abs(value("Z52 Z59 Z72", {"--terms", "64", "--samples", "500"}) - 0.822488318196) < 0.02);
}

}  // namespace
}  // namespace coset::test

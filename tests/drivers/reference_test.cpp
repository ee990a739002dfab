// The command against public circuits whose answers come from other simulators.
#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "reference.hpp"
#include "support/shared_folder.hpp"

namespace coset::test {
namespace {

TEST_CASE("every OpenQASM 2 circuit has its values, with or without mid-circuit measurements") {
  const auto qasm = shared_file("reference/qasm");
  if (!qasm) return;
  const ScratchFolder folder;
  for (const char* table : {"expected.csv", "expected_nonunitary.csv"}) {
    int checked = 0;
    for (const Row& row : read_csv(*qasm / table)) {
      if (row.at("file").starts_with("v3_")) continue;
      INFO(row.at("file"), ": ", row.at("observable"));
      const double value = value_of_run(folder, {*qasm / row.at("file"), "--observable", row.at("observable")});
      CHECK(std::abs(value - std::stod(row.at("value"))) < 1e-9);
      ++checked;
    }
    CHECK(checked > 0);
  }
}

TEST_CASE("invalid files are refused at their line, and unsupported ones as such") {
  const auto qasm = shared_file("reference/qasm");
  if (!qasm) return;
  const ScratchFolder folder;
  int invalid = 0;
  for (const Row& row : read_csv(*qasm / "index.csv")) {
    if (row.at("qasm") == "2" && row.at("class") != "invalid") continue;
    const std::string file = *qasm / row.at("file");
    const Outcome outcome = run_coset(folder, {"run", file, "--observable", "Z0"});
    INFO(outcome.err);
    CHECK(outcome.status == 1);
    if (row.at("class") == "invalid") {
      const std::string& fault = row.at("features");  // such as "line 5,0: ..."
      const int line = std::stoi(fault.substr(fault.find("line ") + 5));
      CHECK(outcome.err.starts_with(file + ':' + std::to_string(line) + ':'));
      ++invalid;
    } else {
      CHECK(outcome.err.find("not supported") != std::string::npos);
    }
  }
  CHECK(invalid > 0);
}

TEST_CASE("with a cutoff, the kicked Ising example follows figure 3a at every angle") {
  const auto table = shared_file("reference/utility/expected.csv");
  if (!table) return;
  const ScratchFolder folder;
  int checked = 0;
  for (const Row& row : read_csv(*table)) {
    if (row.at("figure") != "3a") continue;
    INFO("theta_h = ", row.at("theta_h"));
    write_kicked_step(folder, row.at("theta_h"));
    const double mean =
        value_of_run(folder, {"step.qasm", "--observable", example_file("kicked_ising/magnetization.txt"), "--repeat",
                              "5", "--cutoff", "1e-5"});
    CHECK(std::abs(mean - std::stod(row.at("value"))) < 5e-3);
    ++checked;
  }
  CHECK(checked > 0);
}

}  // namespace
}  // namespace coset::test

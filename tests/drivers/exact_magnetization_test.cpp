// Untruncated, the mean of Z over all qubits has too many terms for a test, so each qubit has a run of its own.
#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "reference.hpp"
#include "support/shared_folder.hpp"

namespace coset::test {
namespace {

TEST_CASE("the kicked Ising example gives figure 3a exactly at every angle") {
  const auto table = shared_file("reference/utility/expected.csv");
  if (!table) return;
  const ScratchFolder folder;
  int checked = 0;
  for (const Row& row : read_csv(*table)) {
    if (row.at("figure") != "3a") continue;
    INFO("theta_h = ", row.at("theta_h"));
    write_kicked_step(folder, row.at("theta_h"));
    constexpr int qubits = 127;
    double sum = 0;
    for (int qubit = 0; qubit < qubits; ++qubit) {
      sum += value_of_run(folder,
                          {"step.qasm", "--observable", 'Z' + std::to_string(qubit), "--repeat", "5", "--cutoff", "0"});
    }
    CHECK(std::abs((sum / qubits) - std::stod(row.at("value"))) < 1e-9);
    ++checked;
  }
  CHECK(checked > 0);
}

}  // namespace
}  // namespace coset::test

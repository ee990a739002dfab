// The exact curves of Kim et al., Nature 618, 500 (2023).
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "reference.hpp"
#include "support/shared_folder.hpp"

namespace coset::test {
namespace {

constexpr int qubits = 127;

// Untruncated, the mean of Z over all qubits has too many terms for a test, so each qubit is an observable.
TEST_CASE("the kicked Ising example gives figure 3a exactly at every angle") {
  const auto table = shared_file("reference/utility/expected.csv");
  if (!table) return;
  const ScratchFolder folder;
  std::vector<std::string> words = {"run", "step.qasm", "--repeat", "5", "--cutoff", "0", "--json"};
  for (int qubit = 0; qubit < qubits; ++qubit) words.insert(words.end(), {"--observable", 'Z' + std::to_string(qubit)});
  int checked = 0;
  for (const Row& row : read_csv(*table)) {
    if (row.at("figure") != "3a") continue;
    INFO("theta_h = ", row.at("theta_h"));
    write_kicked_step(folder, row.at("theta_h"));
    const Outcome outcome = run_coset(folder, words);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    const nlohmann::json reports = nlohmann::json::parse(outcome.out).at("observables");
    double sum = 0;
    for (const nlohmann::json& report : reports) sum += report.at("value").get<double>();
    CHECK(std::abs((sum / qubits) - std::stod(row.at("value"))) < 1e-9);
    ++checked;
  }
  CHECK(checked > 0);
}

// The first kick turns |0...0> into a product state. Starting from that state spares the layer that would make the
// most terms. The other four make 65 million, and none is dropped, so only rounding is left.
TEST_CASE("the kicked Ising example gives figure 3b exactly at every angle") {
  const auto table = shared_file("reference/utility/expected.csv");
  if (!table) return;
  const ScratchFolder folder;
  write_kicked_step(folder, "0");
  folder.write("couplings.qasm", folder.read("step.qasm"));
  int checked = 0;
  for (const Row& row : read_csv(*table)) {
    if (row.at("figure") != "3b") continue;
    INFO("theta_h = ", row.at("theta_h"));
    write_kicked_step(folder, row.at("theta_h"));
    const double theta = std::stod(row.at("theta_h"));
    std::ostringstream state;
    state << std::setprecision(17);
    for (int qubit = 0; qubit < qubits; ++qubit) state << "0 " << -std::sin(theta) << ' ' << std::cos(theta) << '\n';
    folder.write("kicked.txt", state.str());
    const double value = value_of_run(folder,
                                      {"step.qasm", "--observable", "Z8 Y9 Z12 X13 Z17 Z28 X29 Y30 X31 Z32", "--state",
                                       "kicked.txt", "--prepare", "couplings.qasm", "--repeat", "4", "--cutoff", "0"},
                                      "export COSET_MEMORY_BUDGET=8G");
    CHECK(std::abs(value - std::stod(row.at("value"))) < 1e-12);
    ++checked;
  }
  CHECK(checked > 0);
}

}  // namespace
}  // namespace coset::test

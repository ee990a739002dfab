// The command against public circuits whose answers come from other simulators.
#include <coset/io/circuit_file.hpp>
#include <coset/io/pauli_sum_file.hpp>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "reference.hpp"
#include "support/shared_folder.hpp"

namespace coset::test {
namespace {

/// One file has a controlled U, and means the phase that Qiskit gives it. No other needs to be told.
bool means_qiskit_phase(const Row& row) { return row.at("file").ends_with("v3_itsubaki_qft.qasm"); }

TEST_CASE("every OpenQASM circuit has its values, with or without mid-circuit measurements") {
  const auto qasm = shared_file("reference/qasm");
  if (!qasm) return;
  const ScratchFolder folder;
  for (const char* table : {"expected.csv", "expected_nonunitary.csv"}) {
    int checked = 0;
    for (const Row& row : read_csv(*qasm / table)) {
      INFO(row.at("file"), ": ", row.at("observable"));
      std::vector<std::string> words = {*qasm / row.at("file"), "--observable", row.at("observable")};
      if (means_qiskit_phase(row)) words.insert(words.end(), {"--u-phase", "qiskit"});
      const double value = value_of_run(folder, words);
      CHECK(std::abs(value - std::stod(row.at("value"))) < 1e-9);
      ++checked;
    }
    CHECK(checked > 0);
  }
}

TEST_CASE("invalid files are refused at their line, and the others have their qubits") {
  const auto qasm = shared_file("reference/qasm");
  if (!qasm) return;
  const ScratchFolder folder;
  int invalid = 0;
  for (const Row& row : read_csv(*qasm / "index.csv")) {
    const std::string file = *qasm / row.at("file");
    INFO(file);
    if (row.at("class") != "invalid") {
      ReadCircuitOptions options;
      if (means_qiskit_phase(row)) options.u_phase = UPhase::qiskit;
      CHECK(read_circuit(file, options).qubits() == std::stoul(row.at("qubits")));
      continue;
    }
    const Outcome outcome = run_coset(folder, {"run", file, "--observable", "Z0"});
    const std::string& fault = row.at("features");  // such as "line 5,0: ..."
    const int line = std::stoi(fault.substr(fault.find("line ") + 5));
    CHECK(outcome.status == 1);
    CHECK(outcome.err.starts_with(file + ':' + std::to_string(line) + ':'));
    ++invalid;
  }
  CHECK(invalid > 0);
}

/// Checks the values of a table of Stim circuits, with one run for each. Of one that has more than `most`, it checks
/// that many, evenly spread.
void check_stim_values(const std::string& table, const std::string& column, std::size_t most) {
  const auto stim = shared_file("reference/stim");
  if (!stim) return;
  std::map<std::string, std::vector<Row>> by_file;
  for (const Row& row : read_csv(*stim / table)) by_file[row.at("file")].push_back(row);
  REQUIRE(!by_file.empty());
  for (const auto& [file, rows] : by_file) {
    std::vector<std::string> words = {"run", *stim / file, "--json"};
    std::vector<double> values;
    for (std::size_t row = 0; row < rows.size(); row += 1 + ((rows.size() - 1) / most)) {
      words.insert(words.end(), {"--observable", rows[row].at(column)});
      values.push_back(std::stod(rows[row].at("value")));
    }
    const Outcome outcome = run_coset(ScratchFolder(), words);
    const std::string context = file + ": " + outcome.err;
    INFO(context);
    REQUIRE(outcome.status == 0);
    const nlohmann::json reports = nlohmann::json::parse(outcome.out).at("observables");
    for (std::size_t i = 0; i < values.size(); ++i) {
      INFO(reports.at(i).at("observable"));
      CHECK(std::abs(reports.at(i).at("value").get<double>() - values[i]) < 1e-11);
    }
  }
}

TEST_CASE("every Stim circuit has its values, and its detectors theirs") {
  check_stim_values("expected.csv", "observable", SIZE_MAX);
  check_stim_values("expected_detectors.csv", "target", 25);
}

TEST_CASE("all detectors of the large Stim circuits have their values" * doctest::skip()) {
  check_stim_values("expected_detectors.csv", "target", SIZE_MAX);
}

TEST_CASE("every Hamiltonian is read with no flag, and has its terms and values") {
  const auto sums = shared_file("reference/hamiltonians");
  if (!sums) return;
  const ScratchFolder folder;
  const std::vector<Row> rows = read_csv(*sums / "expected.csv");
  REQUIRE(!rows.empty());
  for (const Row& row : rows) {
    const std::string file = *sums / row.at("file");
    INFO(file);
    const auto check = [&](double found, const char* column) {
      CHECK(std::abs(found - std::stod(row.at(column))) < 1e-9);
    };
    const PauliSum sum = read_pauli_sum(file);
    double l1 = 0;
    for (std::size_t term = 0; term < sum.size(); ++term) l1 += std::abs(sum.coefficient(term));
    check(l1, "sum_abs_coefficients");
    check(static_cast<double>(sum.size()), "terms");
    check(static_cast<double>(sum.qubits()), "qubits");
    folder.write("idle.qasm", "qreg q[" + row.at("qubits") + "];");
    check(value_of_run(folder, {"idle.qasm", "--observable", file}), "value_zero_state");
    check(value_of_run(folder, {"idle.qasm", "--observable", file, "--state", row.at("basis_state_qubit0_first")}),
          "value_basis_state");
  }
  for (const Row& row : read_csv(*sums / "expected_with_circuit.csv")) {
    const double energy =
        value_of_run(folder, {*sums / row.at("circuit"), "--observable", *sums / row.at("hamiltonian")});
    CHECK(std::abs(energy - std::stod(row.at("value"))) < 1e-9);
  }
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

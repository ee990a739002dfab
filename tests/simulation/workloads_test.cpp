// The benchmark workloads of the reference data, from their OpenQASM files, against their recorded answers.
#include <doctest/doctest.h>

#include <coset/io/circuit_file.hpp>
#include <support/shared_folder.hpp>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "support/engines.hpp"

namespace coset::test {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream text(line);
  for (std::string field; std::getline(text, field, ',');) fields.push_back(field);
  return fields;
}

std::vector<Row> rows_of_size(const std::filesystem::path& table, const std::string& size) {
  std::ifstream file(table);
  std::string line;
  std::getline(file, line);
  const std::vector<std::string> headings = fields_of(line);
  std::vector<Row> rows;
  while (std::getline(file, line)) {
    const std::vector<std::string> fields = fields_of(line);
    Row row;
    for (std::size_t column = 0; column < headings.size(); ++column) row[headings[column]] = fields.at(column);
    if (row.at("size") == size) rows.push_back(row);
  }
  return rows;
}

void check_workloads(const std::string& size) {
  const auto folder = shared_file("workloads");
  if (!folder) return;
  const std::filesystem::path circuits = std::filesystem::path(COSET_WORKLOADS_DIR) / size;
  std::ostringstream command;
  command << "python3 " << *folder / "workloads.py" << ' ' << circuits;
  REQUIRE(std::system(command.str().c_str()) == 0);

  const std::vector<Row> rows = rows_of_size(*folder / "expected.csv", size);
  REQUIRE(!rows.empty());
  const Engine engine = public_engines().back();
  for (const Row& row : rows) {
    const std::string& name = row.at("name");
    CAPTURE(name);
    const PropagateOptions options{
        .repeat = std::stoul(row.at("repeat")), .cutoff = std::stod(row.at("cutoff")), .state = row.at("state")};
    const PropagateResult result =
        engine(read_circuit(circuits / (name + ".qasm")), {{row.at("observable"), 1}}, options);
    std::cout << name << " on " << engine.name << ": " << result.terms << " terms in " << result.seconds << " s\n";
    // A few coefficients may lie within rounding of the cutoff.
    CHECK(static_cast<double>(result.terms) == doctest::Approx(std::stod(row.at("terms"))).epsilon(1e-5));
    CHECK(std::abs(result.value - std::stod(row.at("value"))) <= 1e-8);
  }
}

TEST_CASE("small workloads") { check_workloads("small"); }

// For a GPU. CTest asks for it by name in a CUDA build.
TEST_CASE("large workloads" * doctest::skip()) { check_workloads("large"); }

}  // namespace
}  // namespace coset::test

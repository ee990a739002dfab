#include "reference.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <stdexcept>

namespace coset::test {
namespace {

std::vector<std::string> split_cells(const std::string& line) {
  std::vector<std::string> cells(1);
  bool in_quotes = false;
  for (const char c : line) {
    if (c == '"') {
      in_quotes = !in_quotes;
    } else if (c == ',' && !in_quotes) {
      cells.emplace_back();
    } else if (c != '\r') {
      cells.back() += c;
    }
  }
  return cells;
}

}  // namespace

std::vector<Row> read_csv(const std::filesystem::path& file) {
  std::ifstream lines(file);
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> names = split_cells(line);
  std::vector<Row> rows;
  while (std::getline(lines, line)) {
    const std::vector<std::string> cells = split_cells(line);
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) row[names[i]] = cells.at(i);
  }
  return rows;
}

double value_of_run(const ScratchFolder& folder, std::vector<std::string> arguments, const std::string& setup) {
  arguments.insert(arguments.begin(), {"run", "--json"});
  const Outcome outcome = run_coset(folder, arguments, setup);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return nlohmann::json::parse(outcome.out).at("value");
}

void write_kicked_step(const ScratchFolder& folder, const std::string& theta_h) {
  std::string step;
  std::getline(std::ifstream(example_file("kicked_ising/step.qasm")), step, '\0');
  const std::string kick = "rx(pi/4)";
  folder.write("step.qasm", step.replace(step.find(kick), kick.size(), "rx(" + theta_h + ')'));
}

}  // namespace coset::test

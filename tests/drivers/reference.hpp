// What the tests against reference data share.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "command.hpp"

namespace coset::test {

/// Cells by the name of their column.
using Row = std::map<std::string, std::string>;

std::vector<Row> read_csv(const std::filesystem::path& file);

/// The value that `coset run ARGUMENTS --json` prints. Throws if the command fails. `setup` is as for `run_coset`.
double value_of_run(const ScratchFolder& folder, std::vector<std::string> arguments, const std::string& setup = ":");

/// Writes the kicked Ising example into `folder` as step.qasm, with another angle.
void write_kicked_step(const ScratchFolder& folder, const std::string& theta_h);

}  // namespace coset::test

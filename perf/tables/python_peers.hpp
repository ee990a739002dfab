#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace coset::perf {

/// A timed group-by, and enough of its result to tell whether it is right.
struct GroupByRun {
  std::string name;
  double seconds = 0;
  std::uint64_t groups = 0;
  double digest = 0;
};

/// Runs DuckDB and Polars on the table file that `write` makes. Throws std::runtime_error if they cannot be run.
std::vector<GroupByRun> run_python_peers(const std::function<void(const std::filesystem::path&)>& write, int threads,
                                         int runs);

}  // namespace coset::perf

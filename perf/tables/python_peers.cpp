#include "python_peers.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace coset::perf {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = " '";
  for (const char character : text) word += character == '\'' ? "'\\''" : std::string(1, character);
  return word + '\'';
}

}  // namespace

std::vector<GroupByRun> run_python_peers(const std::function<void(const std::filesystem::path&)>& write, int threads,
                                         int runs) {
  const std::string stem = COSET_PEERS_HOME "/peers-" + std::to_string(getpid());
  const std::string table = stem + ".h5";
  const std::string answers = stem + ".txt";
  write(table);
  const std::string command = "sh" + shell_word(COSET_PEERS_SOURCES "/../run_python.sh") +
                              shell_word(COSET_PEERS_HOME "/python") + shell_word(COSET_PEERS_SOURCES "/peers.py") +
                              shell_word(table) + ' ' + std::to_string(threads) + ' ' + std::to_string(runs) + " >" +
                              shell_word(answers);
  const int status = std::system(command.c_str());
  std::vector<GroupByRun> peers;
  std::ifstream lines(answers);
  for (GroupByRun run; lines >> run.name >> run.seconds >> run.groups >> run.digest;) peers.push_back(run);
  std::filesystem::remove(table);
  std::filesystem::remove(answers);
  if (status != 0 || peers.empty()) {
    throw std::runtime_error("DuckDB and Polars could not be run; they need Python 3.11 or later, and PyPI once");
  }
  return peers;
}

}  // namespace coset::perf

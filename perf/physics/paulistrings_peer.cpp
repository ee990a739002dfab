#include "paulistrings_peer.hpp"

#include <sys/wait.h>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace coset::perf {
namespace {

constexpr int package_missing = 77;
constexpr int command_missing = 127;

nlohmann::json describe(const Brickwork& brickwork, int threads) {
  nlohmann::json gates;
  for (const Brick& brick : brickwork.bricks()) {
    nlohmann::json entries;
    for (const std::complex<double> entry : brick.matrix) entries.push_back({entry.real(), entry.imag()});
    gates.push_back({{"left", brick.left}, {"matrix", entries}});
  }
  return {{"qubits", brickwork.qubits}, {"observed", brickwork.middle()},
          {"repeat", brickwork.repeat}, {"cutoff", brickwork.cutoff},
          {"threads", threads},         {"gates", gates}};
}

}  // namespace

std::optional<StepReport> propagate_with_paulistrings(const Brickwork& brickwork, int threads) {
  // Through the environment, neither needs quoting for the shell.
  setenv("COSET_PEER_SCRIPT", COSET_PAULISTRINGS_SCRIPT, 1);
  setenv("COSET_PEER_JOB", describe(brickwork, threads).dump().c_str(), 1);
  std::FILE* const pipe = popen(R"(printf %s "$COSET_PEER_JOB" | python3 "$COSET_PEER_SCRIPT")", "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell for paulistrings-rs");
  const nlohmann::json answer = nlohmann::json::parse(pipe, nullptr, /*allow_exceptions=*/false);
  const int status = pclose(pipe);
  if (WIFEXITED(status) && (WEXITSTATUS(status) == package_missing || WEXITSTATUS(status) == command_missing)) {
    return std::nullopt;
  }
  if (status != 0 || answer.is_discarded()) throw std::runtime_error(COSET_PAULISTRINGS_SCRIPT " failed");
  return StepReport{.value = answer.at("value"), .terms = answer.at("terms"), .seconds = answer.at("seconds")};
}

}  // namespace coset::perf

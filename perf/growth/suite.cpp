// The suite `growth` reads and runs circuits that are large in some way but keep their sums small. The peer of each is
// the same circuit at a tenth of the size, so `growth` should be about 10.
#include <coset/core/free_memory.hpp>
#include <coset/io/circuit_file.hpp>

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <vector>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "harness.hpp"
#include "propagate/coset_run.hpp"

namespace coset::perf {
namespace {

struct SizedInput {
  std::string text;
  ReadCircuitOptions reading = {};
  std::vector<PauliSum> observables = {};  ///< besides the detectors
  std::string noise = "{}";
};

/// Repeats a line, in which {0} counts from 0 and {1} is one more.
std::string numbered_lines(std::size_t count, const std::string& line) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(fmt::runtime(line), i, i + 1);
  return text;
}

std::string qasm_header(std::size_t qubits) { return fmt::format("OPENQASM 3;\nqubit[{}] q;\n", qubits); }

SizedInput cx_ladder(std::size_t qubits) {
  return {qasm_header(qubits) + "ry(0.1) q;\n" + numbered_lines(qubits - 1, "cx q[{0}], q[{1}];\n"), {}, {{{"Z3", 1}}}};
}

SizedInput wide_magnetization(std::size_t qubits) {
  PauliSum magnetization;
  for (std::size_t qubit = 0; qubit < qubits; ++qubit) magnetization.add(PauliString(fmt::format("Z{}", qubit)), 1);
  return {qasm_header(qubits) + numbered_lines(qubits - 1, "rzz(0.4) q[{0}], q[{1}];\n") + "rx(0.3) q;\n",
          {},
          {magnetization}};
}

/// The correlator of each bond after two steps of an Ising chain.
SizedInput all_correlators(std::size_t qubits) {
  const std::string step = numbered_lines(qubits - 1, "rzz(0.4) q[{0}], q[{1}];\n") + "rx(0.3) q;\n";
  SizedInput input{qasm_header(qubits) + step + step};
  for (std::size_t qubit = 0; qubit + 1 < qubits; ++qubit)
    input.observables.push_back({{fmt::format("Z{} Z{}", qubit, qubit + 1), 1}});
  return input;
}

/// A repetition code, with four detectors in each round.
SizedInput all_detectors(std::size_t detectors) {
  const std::string round = "X_ERROR(0.01) 0 2 4 6 8\nCX 0 1 2 3 4 5 6 7\nCX 2 1 4 3 6 5 8 7\nMR 1 3 5 7\n";
  const std::string compare =
      "DETECTOR rec[-1] rec[-5]\nDETECTOR rec[-2] rec[-6]\nDETECTOR rec[-3] rec[-7]\nDETECTOR rec[-4] rec[-8]\n";
  SizedInput input{fmt::format("{0}REPEAT {1} {{\n{0}{2}}}\n", round, detectors / 4, compare)};
  for (std::size_t detector = 0; detector < detectors; ++detector)
    input.reading.detectors.push_back(fmt::format("D{}", detector));
  return input;
}

SizedInput long_parity(std::size_t results) {
  return {fmt::format("REPEAT {} {{\nX_ERROR(1e-6) 0\nM 0\nOBSERVABLE_INCLUDE(0) rec[-1]\n}}\n", results),
          {.detectors = {"L0"}}};
}

SizedInput feed_forward(std::size_t rounds) {
  const std::string round =
      "ry(0.3) q; for int i in [0:4] cz q[i], q[i + 1]; c[{0}] = measure q[5]; if (c[{0}]) rx(0.2) q[2]; reset q[5];\n";
  return {qasm_header(6) + fmt::format("bit[{}] c;\n", rounds) + numbered_lines(rounds, round), {}, {{{"Z0", 1}}}};
}

SizedInput running_angle(std::size_t turns) {
  return {qasm_header(1) +
              fmt::format("input float dt;\nfloat a = 0;\nfor int i in [1:{}] {{ a += dt; rx(a) q; }}\n", turns),
          {.parameters = {{"dt", 1e-5}}},
          {{{"Z0", 1}}}};
}

/// The matrix of each gate is in the noise model.
SizedInput opaque_gates(std::size_t gates) {
  const std::string entry = R"("g{0}": {{"type": "unitary", "matrix": [[0.8, [0, -0.6]], [[0, -0.6], 0.8]]}},)";
  std::string entries = numbered_lines(gates, entry);
  entries.pop_back();
  return {.text = "OPENQASM 2.0;\nqreg q[1];\n" + numbered_lines(gates, "opaque g{0} a;\ng{0} q[0];\n"),
          .observables = {{{"Z0", 1}}},
          .noise = R"({"opaque": {)" + entries + "}}"};
}

/// A size of this process, or NaN where the system does not tell.
double process_mib(const std::string& field) {
  const std::optional<std::uint64_t> bytes = detail::process_bytes(field);
  return bytes ? static_cast<double>(*bytes) / 0x1p20 : std::numeric_limits<double>::quiet_NaN();
}

/// How far `work` raises the resident memory. A report's `peak_bytes` would not do, since it leaves out small inputs.
template <class Work>
double resident_mib_of(Work&& work) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
  const double before = process_mib("VmRSS");
  work();
  return process_mib("VmHWM") - before;
}

struct Cost {
  double seconds;
  double mib;
};

Cost read_and_run(Backend backend, const SizedInput& input) {
  const auto work = [&] {
    ReadCircuitOptions reading = input.reading;
    reading.noise = parse_noise_model(input.noise);
    const Circuit circuit = parse_circuit(input.text, reading);
    std::vector<PauliSum> observables = input.observables;
    for (std::size_t left = input.reading.detectors.size(); left > 0; --left)
      observables.push_back({{fmt::format("Z{}", circuit.qubits() - left), 1}});
    report_on(backend, circuit, observables, {.uncertainty = false});
  };
  return {best_seconds_of(2, [] {}, work), resident_mib_of(work)};
}

void run_growth(Session& session) {
  struct Kind {
    const char* name;
    SizedInput (*make)(std::size_t);
    std::size_t size;
  };
  constexpr std::array<Kind, 8> kinds = {{{"ladder", cx_ladder, 100'000},
                                          {"magnetization", wide_magnetization, 100'000},
                                          {"correlators", all_correlators, 10'000},
                                          {"detectors", all_detectors, 2'400},
                                          {"parity", long_parity, 100'000},
                                          {"feed-forward", feed_forward, 1'000},
                                          {"running-angle", running_angle, 100'000},
                                          {"opaque-gates", opaque_gates, 100'000}}};
  for (const auto& [name, make, full_size] : kinds) {
    if (!session.wants(name)) continue;
    const std::size_t size = session.quick ? full_size / 10 : full_size;
    const Cost small = read_and_run(session.backend, make(size / 10));
    const Cost large = read_and_run(session.backend, make(size));
    session.record({name,
                    large.seconds,
                    "a tenth of it",
                    small.seconds,
                    {{"size", static_cast<double>(size)},
                     {"growth", large.seconds / small.seconds},
                     {"host_mib", large.mib},
                     {"memory_growth", large.mib / small.mib}}});
  }
}

const Registration registration("growth", {"how time and memory grow with ten times the input", run_growth});

}  // namespace
}  // namespace coset::perf

// The suite `load` times the readers of circuits and sums on files in the page cache. The peer only reads the same file
// word by word.
#include <coset/io/circuit_file.hpp>
#include <coset/io/pauli_sum_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness.hpp"

namespace coset::perf {
namespace {

constexpr std::size_t circuit_qubits = 127;
constexpr std::size_t sum_qubits = 40;

using Bits = std::mt19937_64;

std::string qasm_gate(Bits& bits, std::size_t item) {
  const std::size_t qubit = bits() % (circuit_qubits - 1);
  if (item % 3 == 0) return fmt::format("rz({:.17g}) q[{}];\n", uniform(bits, -1, 1), qubit);
  return item % 3 == 1 ? fmt::format("sx q[{}];\n", qubit) : fmt::format("cx q[{}], q[{}];\n", qubit, qubit + 1);
}

std::string stim_gate(Bits& bits, std::size_t item) {
  constexpr std::array lines{"H {}\n", "CX {} {}\n", "DEPOLARIZE2(0.001) {} {}\n", "M {}\n"};
  const std::size_t qubit = bits() % (circuit_qubits - 1);
  return fmt::format(fmt::runtime(lines[item % 4]), qubit, qubit + 1);
}

/// A Pauli string of weight 10.
std::string random_label(Bits& bits) {
  std::string label(sum_qubits, 'I');
  for (std::size_t first = 0; first < sum_qubits; first += 4) label[first + bits() % 4] = "XYZ"[bits() % 3];
  return label;
}

std::string indexed_term(Bits& bits, std::size_t item) {
  const double coefficient = uniform(bits, -1, 1);
  const std::string label = random_label(bits);
  std::vector<std::string> factors;
  for (std::size_t qubit = 0; qubit < label.size(); ++qubit) {
    if (label[qubit] != 'I') factors.push_back(fmt::format("{}{}", label[qubit], qubit));
  }
  return fmt::format("{}({:.17g}+0j) [{}]", item == 0 ? "" : " +\n", coefficient, fmt::join(factors, " "));
}

std::string csv_term(Bits& bits, std::size_t /*item*/) {
  const std::string label = random_label(bits);
  return fmt::format("{},{:.17g}\n", label, uniform(bits, -1, 1));
}

std::string json_term(Bits& bits, std::size_t item) {
  const std::string label = random_label(bits);
  return fmt::format(R"({}["{}", {:.17g}])", item == 0 ? "" : ", ", label, uniform(bits, -1, 1));
}

std::size_t gates_in(const std::filesystem::path& file) { return read_circuit(file).size(); }

std::size_t terms_in(const std::filesystem::path& file) {
  return read_pauli_sum(file, {.qubit_order = QubitOrder::right}).size();
}

struct LoadCase {
  std::string name;
  std::string start;
  std::string (*item_text)(Bits&, std::size_t);
  std::string end;
  std::size_t (*load)(const std::filesystem::path&);
};

Measurement measure_load(const LoadCase& format, const std::string& name, std::size_t items, int runs) {
  const TemporaryFile file(std::filesystem::temp_directory_path());
  std::ofstream out(file.path);
  out << format.start;
  Bits bits(1);
  for (std::size_t item = 0; item < items; ++item) out << format.item_text(bits, item);
  if (!(out << format.end << std::flush)) throw std::runtime_error("cannot write " + file.path);

  double cpu_seconds = HUGE_VAL;  // of the fastest run; other processes disturb it less than the clock
  const auto load = [&] {
    const std::clock_t start = std::clock();
    if (format.load(file.path) != items) throw std::runtime_error(name + " was not read whole");
    cpu_seconds = std::min(cpu_seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  };
  const auto read_words = [&] {
    std::ifstream in(file.path);
    for (std::string word; in >> word;) {
    }
  };
  const double megabytes = static_cast<double>(std::filesystem::file_size(file.path)) / 1e6;
  const auto nothing = [] {};
  const double seconds = best_seconds_of(runs, nothing, load);
  return {name,
          seconds,
          "istream >> word",
          best_seconds_of(runs, nothing, read_words),
          {{"cpu_seconds", cpu_seconds}, {"megabytes", megabytes}}};
}

void run_load(Session& session) {
  const std::array<LoadCase, 6> formats = {{
      {"qasm2", fmt::format("OPENQASM 2.0;\nqreg q[{}];\n", circuit_qubits), qasm_gate, "", gates_in},
      {"qasm3", fmt::format("OPENQASM 3.0;\nqubit[{}] q;\n", circuit_qubits), qasm_gate, "", gates_in},
      {"stim", "", stim_gate, "", gates_in},
      {"openfermion", "QubitOperator:\n", indexed_term, "\n", terms_in},
      {"csv", "label,coefficient\n", csv_term, "", terms_in},
      {"json", "{\"paulis\": [", json_term, "]}\n", terms_in},
  }};
  for (const LoadCase& format : formats) {
    for (const std::size_t millions : {1, 10}) {
      const std::string name = fmt::format("{}-{}M", format.name, millions);
      if (!session.wants(name) || (session.quick && millions > 1)) continue;
      session.record(measure_load(format, name, millions * 1'000'000, session.quick || millions > 1 ? 1 : 3));
    }
  }
}

const Registration registration("load", {"reads files of a million gates or terms, and of ten million", run_load});

}  // namespace
}  // namespace coset::perf

// Times the readers of circuits and sums on files in the page cache. The peer only reads the same file word by word.
#include <coset/io/circuit_file.hpp>
#include <coset/io/pauli_sum_file.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>

#include "harness.hpp"

namespace coset::perf {
namespace {

constexpr std::size_t circuit_qubits = 127;
constexpr std::size_t sum_qubits = 40;

using Bits = std::mt19937_64;

double random_real(Bits& bits) { return static_cast<double>(bits() >> 11U) * 0x1p-52 - 1; }

void write_qasm_gate(std::ostream& out, Bits& bits, std::size_t item) {
  const std::size_t qubit = bits() % (circuit_qubits - 1);
  if (item % 3 == 0) out << "rz(" << random_real(bits) << ") q[" << qubit << "];\n";
  if (item % 3 == 1) out << "sx q[" << qubit << "];\n";
  if (item % 3 == 2) out << "cx q[" << qubit << "], q[" << qubit + 1 << "];\n";
}

void write_stim_gate(std::ostream& out, Bits& bits, std::size_t item) {
  const std::size_t qubit = bits() % (circuit_qubits - 1);
  out << std::array{"H ", "CX ", "DEPOLARIZE2(0.001) ", "M "}[item % 4] << qubit;
  if (item % 4 == 1 || item % 4 == 2) out << ' ' << qubit + 1;
  out << '\n';
}

/// Of weight 10.
std::string random_label(Bits& bits) {
  std::string label(sum_qubits, 'I');
  for (std::size_t first = 0; first < sum_qubits; first += 4) label[first + bits() % 4] = "XYZ"[bits() % 3];
  return label;
}

void write_indexed_term(std::ostream& out, Bits& bits, std::size_t item) {
  out << (item == 0 ? "(" : " +\n(") << random_real(bits) << "+0j) [";
  const std::string label = random_label(bits);
  const char* space = "";
  for (std::size_t qubit = 0; qubit < label.size(); ++qubit) {
    if (label[qubit] == 'I') continue;
    out << space << label[qubit] << qubit;
    space = " ";
  }
  out << ']';
}

void write_csv_term(std::ostream& out, Bits& bits, std::size_t /*item*/) {
  out << random_label(bits) << ',' << random_real(bits) << '\n';
}

void write_json_term(std::ostream& out, Bits& bits, std::size_t item) {
  out << (item == 0 ? "[\"" : ", [\"") << random_label(bits) << "\", " << random_real(bits) << ']';
}

std::size_t gates_in(const std::filesystem::path& file) { return read_circuit(file).size(); }

std::size_t terms_in(const std::filesystem::path& file) {
  return read_pauli_sum(file, {.qubit_order = QubitOrder::right}).size();
}

struct LoadCase {
  std::string name;
  std::string start;
  void (*write_item)(std::ostream&, Bits&, std::size_t);
  std::string end;
  std::size_t (*load)(const std::filesystem::path&);
};

struct TemporaryFile {
  TemporaryFile() = default;
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  std::filesystem::path path = std::filesystem::temp_directory_path() / ("coset-load-" + std::to_string(::getpid()));
};

Measurement measure_load(const LoadCase& format, const std::string& name, std::size_t items, int runs) {
  const TemporaryFile file;
  std::ofstream out(file.path);
  out.precision(17);
  out << format.start;
  Bits bits(1);
  for (std::size_t item = 0; item < items; ++item) format.write_item(out, bits, item);
  if (!(out << format.end << std::flush)) throw std::runtime_error("cannot write " + file.path.string());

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
  const std::string width = std::to_string(circuit_qubits);
  const std::array<LoadCase, 6> formats = {{
      {"qasm2", "OPENQASM 2.0;\nqreg q[" + width + "];\n", write_qasm_gate, "", gates_in},
      {"qasm3", "OPENQASM 3.0;\nqubit[" + width + "] q;\n", write_qasm_gate, "", gates_in},
      {"stim", "", write_stim_gate, "", gates_in},
      {"openfermion", "QubitOperator:\n", write_indexed_term, "\n", terms_in},
      {"csv", "label,coefficient\n", write_csv_term, "", terms_in},
      {"json", "{\"paulis\": [", write_json_term, "]}\n", terms_in},
  }};
  for (const LoadCase& format : formats) {
    for (const std::size_t millions : {1, 10}) {
      const std::string name = format.name + '-' + std::to_string(millions) + 'M';
      if (!session.wants(name) || (session.quick() && millions > 1)) continue;
      session.record(measure_load(format, name, millions * 1'000'000, session.quick() || millions > 1 ? 1 : 3));
    }
  }
}

const Registration load_registration({"load", "reads files of a million gates or terms, and of ten million", run_load});

}  // namespace
}  // namespace coset::perf

#include "targets.hpp"

#include <coset/io/circuits/readers.hpp>
#include <coset/io/noise_model.hpp>
#include <coset/io/pauli_sum_file.hpp>
#include <coset/io/product_state_text.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace coset::test {
namespace {

void promise(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// Small, so that a loop within the limits is not taken for a hang.
detail::CircuitSource circuit_source(const std::string& bytes) { return {{"<text>", bytes}, {}, 20'000}; }

void check_gates(const detail::Program& program) {
  program.walk([&](const detail::PlacedGate& gate) {
    promise(std::ranges::all_of(gate.qubits, [&](Qubit qubit) { return qubit < program.circuit.qubits(); }),
            "a qubit is outside its circuit");
    promise(std::ranges::all_of(gate.angles, [](double angle) { return std::isfinite(angle); }),
            "an angle is not finite");
    return true;
  });
}

/// Includes are relative to a folder that does not exist, and a path from the root is not tried.
bool fuzz_qasm(const std::string& bytes) {
  static const ReadCircuitOptions options{.noise = {.opaque_gates = {{"given", Channel::dephasing(0.1)}}},
                                          .parameters = {{"t", 0.5}, {"n", 3}}};
  detail::CircuitSource source = circuit_source(bytes);
  source.file = "/dev/null/circuit.qasm";
  for (const char* rooted : {"\"/", "'/"}) {
    if (source.text.text().find(rooted) != std::string_view::npos) return false;
  }
  check_gates(detail::qasm::read(source, options));
  return true;
}

void fuzz_stim(const std::string& bytes) {
  check_gates(detail::stim::read(circuit_source(bytes), {}));
  check_gates(detail::stim::read(circuit_source(bytes), {.detectors = {"D0", "L0"}}));
}

void fuzz_pauli_sum(const std::string& bytes) {
  ReadPauliSumOptions options{.on_warning = [](const std::string&) {}};
  if (bytes.size() % 3 > 0) options.qubit_order = bytes.size() % 3 == 1 ? QubitOrder::left : QubitOrder::right;
  const PauliSum sum = parse_pauli_sum(bytes, options);
  std::ostringstream plain;
  plain.precision(17);
  for (std::size_t term = 0; term < sum.size(); ++term)
    plain << sum.coefficient(term) << " * " << to_string(sum.string(term)) << '\n';
  try {
    promise(parse_pauli_sum(plain.str()) == sum, "a sum changes when it is printed and read back");
  } catch (const InputError& error) {
    promise(false, error.what());
  }
}

}  // namespace

bool fuzz(std::string_view target, const std::string& bytes) {
  try {
    if (target == "qasm") return fuzz_qasm(bytes);
    if (target == "stim") {
      fuzz_stim(bytes);
    } else if (target == "pauli_sum") {
      fuzz_pauli_sum(bytes);
    } else if (target == "noise_model") {
      parse_noise_model(bytes);
    } else {
      promise(target == "product_state", "there is no such target");
      parse_product_state(bytes);
    }
    return true;
  } catch (const InputError& error) {
    promise(std::string_view(error.what()).starts_with("<text>:"), "an error does not name its source");
    return false;
  }
}

}  // namespace coset::test

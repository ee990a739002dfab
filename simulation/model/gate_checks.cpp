#include <coset/core/wording.hpp>
#include <coset/simulation/model/gate_checks.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace coset::detail {

void refuse_gate(std::string_view gate, const std::string& cause) {
  throw std::invalid_argument("gate '" + std::string(gate) + "' " + cause);
}

void check_count(std::string_view gate, std::size_t wanted, std::size_t given, const std::string& noun) {
  if (wanted == given) return;
  refuse_gate(gate,
              fmt::format("takes {}, but {} {} given", counted(wanted, noun), given, given == 1 ? "was" : "were"));
}

void check_qubits(std::string_view gate, std::span<const Qubit> qubits, std::size_t width) {
  for (const Qubit qubit : qubits) {
    if (qubit >= width) {
      refuse_gate(gate, fmt::format("acts on qubit {}, but there {} only {}", qubit, width == 1 ? "is" : "are",
                                    counted(width, "qubit")));
    }
  }
  if (qubits.size() < 2 || (qubits.size() == 2 && qubits[0] != qubits[1])) return;
  std::vector<Qubit> sorted(qubits.begin(), qubits.end());
  std::sort(sorted.begin(), sorted.end());
  const auto twice = std::adjacent_find(sorted.begin(), sorted.end());
  if (twice != sorted.end()) refuse_gate(gate, "is given qubit " + std::to_string(*twice) + " twice");
}

}  // namespace coset::detail

#include <coset/simulation/run/echo/echo_plan.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <utility>

namespace coset::detail {
namespace {

void check_unitary(const GateList& gates, const Circuit& circuit) {
  for (std::size_t gate = 0; gate < gates.size(); ++gate) {
    if (gates[gate].kind != LoweredGate::Kind::channel) continue;
    const std::size_t source = gates[gate].source;
    throw std::invalid_argument(
        fmt::format("an echo needs a circuit of rotations and Cliffords, but gate {} ('{}') has noise, or is a "
                    "matrix, a reset or a measurement that is not final; give such a circuit an overlap instead",
                    source, circuit[source].name));
  }
}

double typical_sine_of(std::span<const Operation> rotations) {
  double sines = 0;
  double squares = 0;
  for (const Operation& rotation : rotations) {
    const double sine = std::min(std::abs(rotation.sin), std::abs(rotation.cos));
    sines += sine;
    squares += sine * sine;
  }
  return sines > 0 ? squares / sines : 1;
}

}  // namespace

Operation scaling(const PackedPauli& string, double factor) {
  return {.generator = {},
          .channel = std::make_shared<const ChannelPart>(ChannelPart{true, {PauliString("Z0")}, {1, factor}}),
          .probes = {string}};
}

EchoPlan::EchoPlan(const Circuit& circuit, const PauliSum& observable) {
  const GateList gates = lower(circuit, numbering).gates;
  check_unitary(gates, circuit);

  const PauliSum terms = observable.simplified();
  double norm = 0;
  for (std::size_t term = 0; term < terms.size(); ++term) norm = std::hypot(norm, terms.coefficient(term));
  squared_norm = norm * norm;
  if (!std::isfinite(squared_norm)) throw std::invalid_argument("the observable is so large that its echo overflows");

  const auto marker = static_cast<Qubit>(circuit.qubits());
  std::vector<PackedPauli> strings;
  for (std::size_t term = 0; term < terms.size() && norm > 0; ++term) {
    std::vector<PauliFactor> factors(terms.string(term).begin(), terms.string(term).end());
    std::vector<PauliFactor> numbered = factors;
    for (PauliFactor& factor : numbered) factor.qubit = numbering.number(factor.qubit);
    strings.push_back(CliffordFrame().image(numbered));
    factors.push_back({marker, Pauli::Z});
    start.add(factors, terms.coefficient(term) / norm);
  }

  Mirror mirror = find_mirror(gates, strings);
  parities = find_parities(mirror, numbering.size());
  // No split comes of a parity that the observable's strings share, and that lasts from the start.
  std::erase_if(parities, [&](const Parity& parity) {
    const auto is_odd = [&](const PackedPauli& string) { return anticommute(string, parity.string); };
    return parity.first == 0 && (std::ranges::none_of(strings, is_odd) || std::ranges::all_of(strings, is_odd));
  });
  marker_x = PackedPauli::of_bit(2 * numbering.number(marker));
  half = std::move(mirror.half);
  typical_sine = typical_sine_of(half);
  kick = {{.operations = {}, .clifford = std::move(mirror.kick_clifford)},
          {.operations = std::move(mirror.kick), .clifford = {}}};
  diagonal_kick = kick;
  for (Operation& rotation : diagonal_kick.back().operations) rotation = scaling(rotation.generator, rotation.cos);
}

}  // namespace coset::detail

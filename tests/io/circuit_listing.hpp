#pragma once

#include <coset/io/circuit_file.hpp>
#include <coset/simulation/compile/classical_bits.hpp>

#include <set>
#include <sstream>
#include <string>

namespace coset::test {

/// Such as "rx(0.5) 0; cx 0 1; ". It leaves out final measurements.
inline std::string listing(const Circuit& circuit) {
  std::ostringstream text;
  const std::set<std::size_t> finals = detail::final_measurements(circuit);
  for (std::size_t i = 0; i < circuit.size(); ++i) {
    if (finals.contains(i)) continue;
    text << circuit[i].name;
    for (const double angle : circuit[i].angles) text << '(' << angle << ')';
    for (const Qubit qubit : circuit[i].qubits) text << ' ' << qubit;
    if (circuit[i].bit) text << " to " << *circuit[i].bit;
    for (const auto [bit, value] : circuit[i].condition) text << (value ? " if " : " unless ") << bit;
    text << "; ";
  }
  return text.str();
}

inline std::string gates_of(const std::string& program) { return listing(parse_circuit(program)); }

}  // namespace coset::test

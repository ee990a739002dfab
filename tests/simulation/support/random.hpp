#pragma once

#include <coset/simulation/pauli_string.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace coset::test {

/// Seeded choices that are the same with every standard library, unlike those of its distributions.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  std::size_t below(std::size_t bound) { return bits_() % bound; }

  double between(double low, double high) { return low + (high - low) * static_cast<double>(bits_() >> 11) * 0x1p-53; }

  template <class List>
  const typename List::value_type& one_of(const List& list) {
    return list[below(list.size())];
  }

  /// `count` different qubits of `width`, in any order, from a cyclic run of `span` of them.
  std::vector<Qubit> qubits(std::size_t count, std::size_t width, std::size_t span = SIZE_MAX) {
    span = std::clamp(span, count, width);
    const std::size_t first = below(width);
    std::vector<Qubit> chosen;
    while (chosen.size() < count) {
      const auto qubit = static_cast<Qubit>((first + below(span)) % width);
      if (std::ranges::find(chosen, qubit) == chosen.end()) chosen.push_back(qubit);
    }
    return chosen;
  }

  /// X, Y or Z on each of `qubits`.
  PauliString string_on(const std::vector<Qubit>& qubits) {
    std::vector<PauliFactor> factors;
    factors.reserve(qubits.size());
    for (const Qubit qubit : qubits) factors.push_back({qubit, static_cast<Pauli>(1 + below(3))});
    return PauliString(factors);
  }

  std::string basis_state(std::size_t width) {
    std::string state(width, '0');
    for (char& bit : state) bit = below(2) == 0 ? '0' : '1';
    return state;
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace coset::test

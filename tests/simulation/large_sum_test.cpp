#include <doctest/doctest.h>

#include <cmath>

#include "support/engines.hpp"

namespace coset::test {
namespace {

TEST_CASE("a sum of 2^24 terms is read out whole and in order: its overlap with itself is still 1") {
  constexpr Qubit width = 24;
  Circuit circuit(width);
  std::vector<PauliFactor> all_z;
  double value = 1;
  for (Qubit qubit = 0; qubit < width; ++qubit) {
    const double angle = 0.6 + 0.01 * qubit;
    circuit.add("rx", {qubit}, {angle});
    all_z.push_back({qubit, Pauli::Z});
    value *= std::cos(angle);
  }
  const PropagateResult result = public_engines().back()(circuit, PauliSum().add(PauliString(all_z)), {});
  CHECK(result.terms == std::uint64_t{1} << width);
  CHECK(result.value / value == doctest::Approx(1).epsilon(1e-13));

  CHECK(result.sum.l2_norm() == doctest::Approx(1).epsilon(1e-13));

  std::uint64_t terms = 0;
  long double overlap = 0;
  double previous = 1;
  bool descending = true;
  result.sum.for_each_chunk([&](const PauliSum& chunk) {
    terms += chunk.size();
    for (std::size_t term = 0; term < chunk.size(); ++term) {
      const double magnitude = std::abs(chunk.coefficient(term));
      overlap += magnitude * magnitude;
      descending = descending && magnitude <= previous;
      previous = magnitude;
    }
  });
  CHECK(terms == result.terms);
  CHECK(descending);
  CHECK(static_cast<double>(overlap) == doctest::Approx(1).epsilon(1e-10));
}

}  // namespace
}  // namespace coset::test

#include <doctest/doctest.h>

#include <coset/simulation/algebra/fixed_point_sum.hpp>
#include <coset/simulation/algebra/operations.hpp>
#include <coset/simulation/sum_algebra.hpp>
#include <coset/simulation/terms/exact_sum.hpp>

#include <cmath>
#include <set>
#include <stdexcept>

#include "dense_sums.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

constexpr Complex i(0, 1);

using Host = Kokkos::DefaultHostExecutionSpace;

bool is_merged(const ComplexPauliSum& sum) {
  std::set<std::string> strings;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    if (sum.coefficient(term) == 0.0 || !strings.insert(to_string(sum.string(term))).second) return false;
  }
  return true;
}

ComplexPauliSum moved_to(const std::vector<Qubit>& places, const ComplexPauliSum& sum) {
  ComplexPauliSum moved;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    std::vector<PauliFactor> factors;
    for (const auto [qubit, pauli] : sum.string(term)) factors.push_back({places[qubit], pauli});
    moved.add(PauliString(factors), sum.coefficient(term));
  }
  return moved;
}

TEST_CASE("operators work term by term, and real sums stay real") {
  const PauliSum a{{"X0", 1}, {"Z1", 2}};
  const PauliSum combined = a - 2 * PauliSum{{"X0", 3}} + a;
  CHECK(combined == PauliSum{{"X0", 1}, {"Z1", 2}, {"X0", -6}, {"X0", 1}, {"Z1", 2}});
  CHECK(a + i * a - a == ComplexPauliSum{{"X0", 1}, {"Z1", 2}, {"X0", i}, {"Z1", 2.0 * i}, {"X0", -1}, {"Z1", -2}});
  CHECK_THROWS_AS(1e308 * a, std::invalid_argument);
  CHECK_THROWS_AS(1e308 * i * a, std::invalid_argument);
}

TEST_CASE("a complex sum turns real only if nothing is lost") {
  const ComplexPauliSum sum{{"X0", 1}, {"Y2", {2, 1e-9}}, {"Z1", {0, -1e-10}}};
  CHECK(sum.real() == PauliSum{{"X0", 1}, {"Y2", 2}});
  CHECK(sum.imag() == PauliSum{{"Y2", 1e-9}, {"Z1", -1e-10}});
  CHECK(sum.to_real(1e-9) == sum.real());
  CHECK_THROWS_WITH_AS(sum.to_real(), "the sum is not real: the coefficient of Y2 has the imaginary part 1e-09",
                       std::domain_error);
  CHECK_THROWS_AS(sum.to_real(NAN), std::invalid_argument);
  CHECK(largest_difference(dense(sum.adjoint(), 3), adjoint(dense(sum, 3))) == 0);
}

TEST_CASE("merging, products, commutators, overlaps and norms agree with dense matrices") {
  for_each_space([](const auto& space) {
    Random random(1);
    for (int round = 0; round < 40; ++round) {
      CAPTURE(round);
      const std::size_t qubits = 1 + random.below(4);
      const ComplexPauliSum a = random_complex_sum(random, qubits, random.below(30));
      const ComplexPauliSum b = random_complex_sum(random, qubits, random.below(30));
      const Matrix left = dense(a, qubits);
      const Matrix right = dense(b, qubits);
      const auto check = [&](const ComplexPauliSum& result, const Matrix& expected) {
        CHECK(is_merged(result));
        CHECK(largest_difference(dense(result, qubits), expected) < 1e-12);
      };
      check(merge_terms(space, a + b), plus(left, 1, right));
      check(multiply(space, a, b), product(left, right));
      check(commutator(space, a, b), plus(product(left, right), -1, product(right, left)));

      const auto inner = [&](const Matrix& p, const Matrix& q) {
        const Matrix both = product(adjoint(p), q);
        Complex trace = 0;
        for (std::size_t row = 0; row < both.size(); ++row) trace += both[row][row];
        return trace / static_cast<double>(both.size());
      };
      CHECK(std::abs(overlap(space, a, b) - inner(left, right)) < 1e-12);
      CHECK(std::abs(overlap(space, a.real(), b.real()) - inner(dense(a.real(), qubits), dense(b.real(), qubits))) <
            1e-12);
      CHECK(std::abs(norms(space, a).l2 - std::sqrt(inner(left, left).real())) < 1e-12);
    }
  });
}

TEST_CASE("results do not depend on where the qubits lie") {
  const std::vector<Qubit> places{4'294'967'295, 63, 64, 0, 1100, 127};
  Random random(2);
  const ComplexPauliSum a = random_complex_sum(random, places.size(), 60);
  const ComplexPauliSum b = random_complex_sum(random, places.size(), 40);
  const ComplexPauliSum far_a = moved_to(places, a);
  const ComplexPauliSum far_b = moved_to(places, b);
  for_each_space([&](const auto& space) {
    CHECK(multiply(space, far_a, far_b) == moved_to(places, multiply(space, a, b)));
    CHECK(commutator(space, far_b, far_a) == moved_to(places, commutator(space, b, a)));
    CHECK(overlap(space, far_a, far_b) == overlap(space, a, b));
  });
}

TEST_CASE("strings come in the order of their first appearance") {
  for_each_space([](const auto& space) {
    CHECK(merge_terms(space, PauliSum{{"Z1", 0.1}, {"Y0", 1}, {"X0", 2}, {"Z1", 0.2}, {"Y0", -1}}) ==
          PauliSum{{"Z1", 0.1 + 0.2}, {"X0", 2}});
    CHECK(multiply(space, PauliSum{{"Z0", 1}, {"X0", 2}}, PauliSum{{"Y0", 3}, {"X1", 5}, {"X0", 7}}) ==
          ComplexPauliSum{{"X0", -3.0 * i}, {"Z0 X1", 5}, {"Y0", 7.0 * i}, {"Z0", 6.0 * i}, {"X0 X1", 10}, {"I", 14}});
  });
}

TEST_CASE("what cancels in exact arithmetic leaves no rounding residue") {
  Random random(3);
  const PauliSum sum = random_real_sum(random, 4, 200, 4);
  for_each_space([&](const auto& space) {
    CHECK(multiply(space, sum, sum).imag().empty());
    CHECK(commutator(space, sum, sum).empty());
    CHECK(merge_terms(space, sum - sum).empty());
    CHECK((i * commutator(space, sum, PauliSum{{"X0", 1}})).to_real().size() > 20);
  });
}

TEST_CASE("a fixed-point sum is the exact sum, rounded, for numbers within 42 binary places of each other") {
  Random random(4);
  for (int round = 0; round < 3000; ++round) {
    const int least = -1100 + static_cast<int>(random.below(2070));
    std::vector<double> numbers(2 + random.below(9));
    detail::ExactSum exact;
    for (double& number : numbers) {
      const double mantissa = random.between(1, 2);
      number = std::ldexp(mantissa, least + static_cast<int>(random.below(43)));
      if (random.below(2) == 0) number = -number;
      exact.add(number);
    }
    const auto number_at = [&](std::size_t at) { return detail::ComplexParts{numbers[at], 0}; };
    REQUIRE(detail::fixed_point_sum(0, numbers.size(), number_at).real == exact.rounded());
  }
}

TEST_CASE("norms are those of the merged sum, at any scale, and overflow is an error") {
  for_each_space([](const auto& space) {
    for (const double scale : {1.0, 0x1p-900, 0x1p900}) {
      const SumNorms found = norms(space, scale * PauliSum{{"X0", 5}, {"Z3", -4}, {"X0", -2}});
      CHECK((found.l1 == 7 * scale && found.l2 == 5 * scale));
    }
    CHECK(norms(space, ComplexPauliSum{{"X0", {3, 4}}, {"I", i}}).l1 == 6);
    CHECK(norms(space, PauliSum{}).l2 == 0);
    const PauliSum huge{{"X0", 1.5e308}};
    CHECK_THROWS_AS(merge_terms(space, huge + huge), std::overflow_error);
    CHECK_THROWS_AS(multiply(space, huge, huge), std::overflow_error);
    CHECK_THROWS_AS(commutator(space, huge, PauliSum{{"Z0", 1}}), std::overflow_error);
    CHECK_THROWS_AS(overlap(space, huge, huge), std::overflow_error);
  });
}

TEST_CASE("the bits depend neither on the space, nor on slices, nor on hash collisions") {
  Random random(5);
  const ComplexPauliSum a = random_complex_sum(random, 7, 500);
  const ComplexPauliSum b = random_complex_sum(random, 7, 300);
  const ComplexPauliSum expected_product = multiply(Host(), a, b);
  const ComplexPauliSum expected_commutator = commutator(Host(), b, a);
  for_each_space([&](const auto& space) {
    using Overrides = detail::AlgebraOverrides;
    for (const Overrides& overrides : {Overrides{}, Overrides{.pairs_at_once = 3000}, Overrides{.first_hash_mask = 0},
                                       Overrides{.pairs_at_once = 3000, .first_hash_mask = 0xfff0'0000'0000'00ff}}) {
      const auto kernels = detail::algebra_kernels(space, overrides);
      CHECK(detail::unpack<ComplexPauliSum>(multiply_packed(*kernels, detail::pack(a), detail::pack(b))) ==
            expected_product);
      CHECK(detail::unpack<ComplexPauliSum>(commute_packed(*kernels, detail::pack(b), detail::pack(a))) ==
            expected_commutator);
      CHECK(overlap_packed(*kernels, detail::pack(a, b), a.size()) == overlap(Host(), a, b));
    }
  });
}

TEST_CASE("scratch stays within a budget that all pairs would not fit, and a result that is too large is refused") {
  Random random(6);
  const detail::PackedSum few_results = detail::pack(random_real_sum(random, 5, 1000, 5));
  const detail::PackedSum many_results = detail::pack(random_real_sum(random, 60, 1000, 5));
  for_each_space([&](const auto& space) {
    const auto sliced = detail::algebra_kernels(space, {.pairs_at_once = 20'000, .memory_budget = 8 << 20});
    const auto whole = detail::algebra_kernels(space, {.memory_budget = 8 << 20});
    CHECK(multiply_packed(*sliced, few_results, few_results).size() == 1024);
    CHECK_THROWS_AS(multiply_packed(*whole, few_results, few_results), std::length_error);
    CHECK_THROWS_AS(multiply_packed(*sliced, many_results, many_results), std::length_error);
  });
}

TEST_CASE("a ring of 100,000 terms conserves its total spin, and not a staggered one") {
  constexpr Qubit qubits = 33'334;
  const PauliSum hamiltonian = heisenberg_ring(qubits);
  PauliSum total;
  PauliSum staggered;
  for (Qubit qubit = 0; qubit < qubits; ++qubit) {
    const PauliString z(std::vector<PauliFactor>{{qubit, Pauli::Z}});
    total.add(z, 1);
    staggered.add(z, qubit % 2 == 0 ? 1 : -1);
  }
  for_each_space([&](const auto& space) {
    CHECK(commutator(space, hamiltonian, total).empty());
    // Each bond gives 4i (XY - YX), up to its sign.
    CHECK(norms(space, commutator(space, staggered, hamiltonian)).l1 == 8.0 * qubits);
  });
}

TEST_CASE("large: the overlap of 1e7 terms with themselves is the sum of their squares" * doctest::skip()) {
  PauliSum sum;
  std::uint64_t squares = 0;
  std::vector<PauliFactor> factors;
  for (std::uint64_t term = 0; term < 10'000'000; ++term) {
    factors.clear();
    for (Qubit digit = 0; digit < 12; ++digit) {
      const auto pauli = static_cast<Pauli>(term >> 2 * digit & 3);
      if (pauli != Pauli::I) factors.push_back({7 * digit, pauli});
    }
    const std::uint64_t size = term % 1000 + 1;
    sum.add(PauliStringView(factors), static_cast<double>(size) / 1024);
    squares += size * size;
  }
  for_each_space([&](const auto& space) { CHECK(overlap(space, sum, sum) == static_cast<double>(squares) / 0x1p20); });
}

}  // namespace
}  // namespace coset::test

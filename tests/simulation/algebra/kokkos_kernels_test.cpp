// The parts of the algebra that rest on Kokkos Kernels: commuting groups and sparse matrices.
#include <doctest/doctest.h>

#include <coset/simulation/algebra/operations.hpp>
#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/sparse_matrix.hpp>

#include <numeric>
#include <stdexcept>
#include <type_traits>

#include "dense_sums.hpp"
#include "support/spaces.hpp"

namespace coset::test {
namespace {

bool conflict(PauliStringView a, PauliStringView b, Commutation commutation) {
  int clashes = 0;
  for (const PauliFactor p : a) {
    for (const PauliFactor q : b) clashes += p.qubit == q.qubit && p.pauli != q.pauli ? 1 : 0;
  }
  return commutation == Commutation::general ? clashes % 2 == 1 : clashes > 0;
}

/// Each term in turn joins the first group that it can.
std::vector<PauliSum> first_fit(const PauliSum& sum, const std::vector<std::size_t>& order, Commutation commutation) {
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t term : order) {
    const auto clashes = [&](std::size_t other) { return conflict(sum.string(term), sum.string(other), commutation); };
    auto group = std::ranges::find_if(groups, [&](const auto& terms) { return std::ranges::none_of(terms, clashes); });
    if (group == groups.end()) group = groups.emplace(group);
    group->insert(std::ranges::lower_bound(*group, term), term);
  }
  std::ranges::sort(groups);
  std::vector<PauliSum> sums(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::size_t term : groups[group]) sums[group].add(sum.string(term), sum.coefficient(term));
  }
  return sums;
}

TEST_CASE("commuting groups are those of the stated rule") {
  Random random(1);
  int won_by_conflicts = 0;
  constexpr int rounds = 24;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    const Commutation commutation = round % 2 == 0 ? Commutation::general : Commutation::qubit_wise;
    const std::size_t qubits = round % 3 == 0 ? 200 : 12;
    const PauliSum sum = random_real_sum(random, qubits, round < 2 ? 1200 : random.below(100), 12);
    std::vector<std::size_t> order(sum.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<int> conflicts(sum.size());
    for (const std::size_t a : order) {
      for (const std::size_t b : order) conflicts[a] += conflict(sum.string(a), sum.string(b), commutation) ? 1 : 0;
    }
    const std::vector<PauliSum> as_given = first_fit(sum, order, commutation);
    std::ranges::sort(order, {}, [&](std::size_t term) { return std::pair(-conflicts[term], term); });
    const std::vector<PauliSum> by_conflicts = first_fit(sum, order, commutation);
    const bool is_better = by_conflicts.size() < as_given.size();
    won_by_conflicts += is_better ? 1 : 0;
    for_each_space([&](const auto& space) {
      CHECK(commuting_groups(space, sum, commutation) == (is_better ? by_conflicts : as_given));
    });
  }
  CHECK((won_by_conflicts > 0 && won_by_conflicts < rounds));
}

TEST_CASE("the matrices of a group's terms commute") {
  Random random(2);
  const PauliSum sum = random_real_sum(random, 3, 40, 3);
  for (const PauliSum& group : commuting_groups(Kokkos::DefaultExecutionSpace(), sum)) {
    for (std::size_t term = 0; term < group.size(); ++term) {
      const Matrix one = dense(PauliSum().add(group.string(term)), 3);
      CHECK(largest_difference(product(one, dense(group, 3)), product(dense(group, 3), one)) < 1e-14);
    }
  }
}

TEST_CASE("graphs without edges, cliques and long rings are coloured, and one that is too large is refused") {
  PauliSum majoranas;  // all anticommute
  std::vector<PauliFactor> tail;
  for (Qubit qubit = 0; qubit < 150; ++qubit) {
    tail.push_back({qubit, Pauli::X});
    majoranas.add(PauliStringView(tail));
    tail.back().pauli = Pauli::Z;
  }
  const PauliSum ring = heisenberg_ring(33'334);
  const PauliSum diagonal{{"Z0", 1}, {"I", 2}, {"Z0", 0}, {"Z0 Z70", 3}};
  for_each_space([&](const auto& space) {
    CHECK(commuting_groups(space, {}).empty());
    CHECK(commuting_groups(space, {{"I", 1}}).size() == 1);
    CHECK(commuting_groups(space, diagonal) == std::vector{diagonal});
    CHECK(commuting_groups(space, majoranas).size() == majoranas.size());
    CHECK(commuting_groups(space, ring).size() == 2);                           // even and odd bonds
    CHECK(commuting_groups(space, ring, Commutation::qubit_wise).size() == 3);  // X, Y and Z
    const auto kernels = detail::algebra_kernels(space, {.memory_budget = 50'000});
    CHECK_THROWS_AS(group_terms(*kernels, majoranas, Commutation::general), std::length_error);
  });
}

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Also checks that columns rise and that no entry is 0.
template <class Sparse>
Matrix densified(const Sparse& sparse) {
  const auto starts = on_host(sparse.graph.row_map);
  const auto columns = on_host(sparse.graph.entries);
  const auto values = on_host(sparse.values);
  Matrix matrix(sparse.numRows(), std::vector<Complex>(sparse.numCols()));
  bool is_tidy = true;
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    for (std::size_t at = starts(row); at < starts(row + 1); ++at) {
      const Complex value(values(at).real(), values(at).imag());
      is_tidy = is_tidy && value != 0.0 && (at == starts(row) || columns(at - 1) < columns(at));
      matrix[row].at(columns(at)) = value;
    }
  }
  CHECK(is_tidy);
  return matrix;
}

TEST_CASE("a sparse matrix is the sum of Kronecker products, with the same bits on every space") {
  Random random(3);
  for (int round = 0; round < 30; ++round) {
    const std::size_t used = random.below(6);
    const std::size_t qubits = used + random.below(2);
    const ComplexPauliSum sum =
        used == 0 ? ComplexPauliSum{{"I", 2}} : random_complex_sum(random, used, random.below(60));
    const Matrix first = densified(to_sparse_matrix(Kokkos::DefaultHostExecutionSpace(), sum, qubits));
    CHECK(largest_difference(first, dense(sum, qubits)) < 1e-13);
    for_each_space([&](const auto& space) { CHECK(densified(to_sparse_matrix(space, sum, qubits)) == first); });
  }
}

TEST_CASE("qubit 0 is the most significant bit, and entries that cancel are not stored") {
  for_each_space([](const auto& space) {
    CHECK(densified(to_sparse_matrix(space, PauliSum{{"Y0", 1}}, 2))[2][0] == Complex(0, 1));
    CHECK(to_sparse_matrix(space, PauliSum{{"X0 X1", 0.3}, {"Y0 Y1", 0.3}}, 16).nnz() == 1 << 15);
    CHECK(to_sparse_matrix(space, PauliSum{}, 3).nnz() == 0);
  });
}

TEST_CASE("applying a matrix is the dense product") {
  constexpr std::size_t qubits = 5;
  constexpr std::size_t size = 1 << qubits;
  Random random(4);
  const ComplexPauliSum sum = random_complex_sum(random, qubits, 50);
  const Matrix expected = dense(sum, qubits);
  for_each_space([&](const auto& space) {
    using Vector = Amplitudes<std::remove_cvref_t<decltype(space)>>;
    const Vector state("coset::test::state", size);
    const Vector image("coset::test::image", size);
    const auto amplitudes = on_host(state);
    for (std::size_t row = 0; row < size; ++row)
      amplitudes(row) = Complex{random.between(-1, 1), random.between(-1, 1)};
    Kokkos::deep_copy(state, amplitudes);
    Kokkos::deep_copy(image, amplitudes);  // which must not be added to

    const auto matrix = to_sparse_matrix(space, sum, qubits);
    apply_matrix(space, matrix, state, image);
    const auto found = on_host(image);
    for (std::size_t row = 0; row < size; ++row) {
      Complex rest(found(row).real(), found(row).imag());
      for (std::size_t k = 0; k < size; ++k)
        rest -= expected[row][k] * Complex(amplitudes(k).real(), amplitudes(k).imag());
      CHECK(std::abs(rest) < 1e-13);
    }
    CHECK_THROWS_AS(apply_matrix(space, matrix, state, state), std::invalid_argument);
    CHECK_THROWS_AS(apply_matrix(space, matrix, state, Vector("coset::test::short", 3)), std::invalid_argument);
  });
}

TEST_CASE("a matrix that cannot be made is refused") {
  Random random(5);
  const PauliSum petabytes = random_real_sum(random, 30, 100'000, 20);
  for_each_space([&](const auto& space) {
    CHECK_THROWS_WITH_AS(to_sparse_matrix(space, PauliSum{{"Z3", 1}}, 3),
                         "the sum acts on qubit 3, but the number of qubits is 3", std::invalid_argument);
    CHECK_THROWS_WITH_AS(to_sparse_matrix(space, PauliSum{{"Z3", 1}}, 31),
                         "a matrix can be made for at most 30 qubits, not 31", std::invalid_argument);
    CHECK_THROWS_AS(to_sparse_matrix(space, petabytes, 30), std::length_error);
    CHECK_THROWS_AS(to_sparse_matrix(space, PauliSum{{"Z0", 1e308}, {"I", 1e308}}, 1), std::overflow_error);
  });
}

}  // namespace
}  // namespace coset::test

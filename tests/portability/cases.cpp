#include "cases.hpp"

#include <coset/algorithms/group_by.hpp>
#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/top_k.hpp>
#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/gradient.hpp>
#include <coset/simulation/sum_algebra.hpp>
#include <support/spaces.hpp>

#include "problems.hpp"

namespace coset::test {
namespace {

constexpr std::size_t array_length = 300'000;

template <class Space>
using Words = Kokkos::View<std::uint64_t*, typename Space::memory_space>;

template <class Space>
Words<Space> seeded_view(std::uint64_t seed, std::uint64_t mask) {
  const std::vector<std::uint64_t> words = seeded_words(seed, array_length, mask);
  const Words<Space> view("words", words.size());
  Kokkos::deep_copy(view, Kokkos::View<const std::uint64_t*, Kokkos::HostSpace>(words.data(), words.size()));
  return view;
}

template <class View>
std::vector<std::uint64_t> first_words(const View& view, std::size_t count) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {host.data(), host.data() + count};
}

template <class Space>
void run_simulations(const Space& space, std::vector<CaseResult>& results) {
  for (const PortableProblem& problem : propagation_problems()) {
    const PropagateResult result = propagate(space, problem.circuit, problem.observable, problem.options);
    results.push_back({problem.name, Digest().add(result.steps).add(result.sum.to_pauli_sum())});
  }
  const PortableProblem problem = gradient_problem();
  const GradientResult result = differentiate(space, problem.circuit, problem.observable, problem.options);
  results.push_back({problem.name, Digest().add(result.steps).add(result.gradient)});
}

template <class Space>
void run_algebra(const Space& space, std::vector<CaseResult>& results) {
  const ComplexPauliSum product = multiply(space, seeded_sum(1, 300), seeded_sum(2, 300));
  results.push_back({"product", Digest().add(product.real()).add(product.imag()).add(norms(space, product).l2)});
  results.push_back({"commuting groups", Digest().add(commuting_groups(space, seeded_sum(3, 2000)))});
}

/// The keys repeat, so that the order of ties counts.
template <class Space>
void run_algorithms(const Space& space, std::vector<CaseResult>& results) {
  const Words<Space> keys = seeded_view<Space>(1, 0xf00f'0000'0f00'000f);
  const Words<Space> values = seeded_view<Space>(2, 0xffff'ffff);
  Workspace<Space> workspace;

  const Table<Space> table(space, {{"key", keys}, {"value", values}});
  const Table<Space> groups =
      group_by(space, table, {"key"}, {{Statistic::count}, {Statistic::sum, "value"}}, workspace);
  Digest grouped;
  for (const char* name : {"key", "count_0", "sum_1"}) {
    grouped.add(first_words(groups.template column<std::uint64_t>(name), groups.rows()));
  }
  results.push_back({"group-by", grouped});

  const std::size_t k = 5000;
  const Words<Space> top_keys("top keys", k);
  const Words<Space> top_values("top values", k);
  top_k(space, keys, values, top_keys, top_values, workspace);
  results.push_back({"top-k", Digest().add(first_words(top_keys, k)).add(first_words(top_values, k))});

  radix_sort(space, keys, values, workspace);
  results.push_back({"sort", Digest().add(first_words(keys, array_length)).add(first_words(values, array_length))});
}

}  // namespace

std::vector<BackendResults> run_on_every_backend() {
  std::vector<BackendResults> backends;
  for_each_space([&]<class Space>(const Space& space) {
    std::vector<CaseResult> results;
    run_simulations(space, results);
    run_algebra(space, results);
    run_algorithms(space, results);
    backends.push_back({Space::name(), results});
  });
  return backends;
}

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + '.' + std::to_string(KOKKOS_VERSION / 100 % 100) + '.' +
         std::to_string(KOKKOS_VERSION % 100);
}

}  // namespace coset::test

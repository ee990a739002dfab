// Groups commuting terms by colouring the graph of their conflicts, once in the given order and once with the most
// conflicted terms first. The colouring with fewer colours wins.

#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/algebra/operations.hpp>

#include <algorithm>
#include <numeric>

namespace coset::detail {
namespace {

/// Each term's colour, which counts from 1, and the number of terms that it conflicts with.
struct Colouring {
  std::vector<int> colours;
  std::vector<std::size_t> conflicts;
  int count = 0;
};

Colouring colour_in_order(const AlgebraKernels& kernels, const PackedSum& sum, const std::vector<std::uint32_t>& order,
                          Pairing pairing) {
  const ConflictGraph graph = kernels.conflict_graph(sum, order, pairing);
  const std::vector<int> colours = kernels.colour(graph);
  Colouring colouring{std::vector<int>(sum.size()), std::vector<std::size_t>(sum.size()), std::ranges::max(colours)};
  for (std::size_t vertex = 0; vertex < order.size(); ++vertex) {
    colouring.colours[order[vertex]] = colours[vertex];
    colouring.conflicts[order[vertex]] = graph.starts[vertex + 1] - graph.starts[vertex];
  }
  for (const int neighbour : graph.neighbours) ++colouring.conflicts[order[neighbour]];
  return colouring;
}

}  // namespace

std::vector<PauliSum> group_terms(const AlgebraKernels& kernels, const PauliSum& sum, Commutation commutation) {
  if (sum.empty()) return {};
  const PackedSum packed = pack(sum);
  const Pairing pairing = commutation == Commutation::general ? Pairing::anticommuting : Pairing::clashing;
  std::vector<std::uint32_t> order(sum.size());
  std::iota(order.begin(), order.end(), 0);
  const Colouring as_given = colour_in_order(kernels, packed, order, pairing);
  const auto fewest_last = [&](std::size_t term) { return sum.size() - as_given.conflicts[term]; };
  order = host::in_order(order, host::order_by_key(sum.size(), fewest_last));
  const Colouring hardest_first = colour_in_order(kernels, packed, order, pairing);
  const Colouring& best = hardest_first.count < as_given.count ? hardest_first : as_given;

  std::vector<PauliSum> groups;
  std::vector<std::optional<std::size_t>> group_of_colour(best.count + 1);
  for (std::size_t term = 0; term < sum.size(); ++term) {
    std::optional<std::size_t>& group = group_of_colour[best.colours[term]];
    if (!group) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[*group].add(sum.string(term), sum.coefficient(term));
  }
  return groups;
}

}  // namespace coset::detail

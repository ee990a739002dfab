// Builds the graph whose colours are commuting groups.
#pragma once

#include <coset/simulation/algebra/staging.hpp>

#include <algorithm>
#include <numeric>

namespace coset::detail {

/// The PartnerFinder uses a term's vertex as its key, so the earlier neighbours of a vertex lie in a range of keys.
/// Vertex 0 has none, and must not be looked up.
struct ConflictRows {
  PartnerFinder finder;
  const std::uint32_t* order;

  COSET_INLINE BlockString string(std::size_t vertex) const { return finder.sum.string(order[vertex]); }
};

struct CountConflicts {
  ConflictRows rows;
  std::size_t first_vertex;
  std::size_t* lengths;

  COSET_INLINE void operator()(std::size_t i) const {
    const std::size_t vertex = first_vertex + i;
    lengths[vertex] = rows.finder.count(rows.string(vertex), {0, vertex - 1});
  }
};

struct ListConflicts {
  ConflictRows rows;
  const std::size_t* starts;
  int* neighbours;

  COSET_INLINE void operator()(std::size_t vertex) const {
    std::size_t at = starts[vertex];
    const std::size_t end = starts[vertex + 1];
    if (at == end) return;
    rows.finder.for_each_candidate(rows.string(vertex), {0, vertex - 1}, [&](const Partner& partner, bool pairs) {
      if (at < end) neighbours[at] = static_cast<int>(partner.key);  // If it does not pair, the next overwrites it.
      at += pairs ? 1 : 0;
    });
  }
};

/// Implements AlgebraKernels::conflict_graph.
template <class Space>
ConflictGraph build_conflict_graph(const Space& space, const AlgebraOverrides& overrides, const PackedSum& sum,
                                   const std::vector<std::uint32_t>& order, Pairing pairing) {
  const std::size_t vertices = sum.size();
  const std::string what = "the graph of conflicts among " + std::to_string(vertices) + " terms";
  std::vector<std::uint64_t> vertex_of_term(vertices);
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) vertex_of_term[order[vertex]] = vertex;
  const std::vector<Partner> partners = list_partners(sum, vertex_of_term, pairing);
  Staging<Space> staging(space, overrides, what);
  const ConflictRows rows{{staging.upload(sum), staging.upload(partners), partners.size(), pairing},
                          staging.upload(order)};

  // The longest rows are counted first, and few of them, so that a graph that is far too large is refused early.
  ConflictGraph graph{std::vector<std::size_t>(vertices + 1), {}};
  std::size_t* const lengths = staging.output_for(graph.starts) + 1;
  std::size_t* const host_lengths = graph.starts.data() + 1;
  Allowance host_allowance(overrides.memory_budget);
  std::size_t edges = 0;
  for (std::size_t end = vertices, batch = 1024; end > 1; batch *= 2) {
    const std::size_t count = std::min(batch, end - 1);
    end -= count;
    for_each_row(space, "coset::algebra::count_conflicts", count, vertices, CountConflicts{rows, end, lengths});
    staging.download(host_lengths + end, lengths + end, count);
    edges = std::accumulate(host_lengths + end, host_lengths + end + count, edges);
    host_allowance.require(2.0 * sizeof(int) * static_cast<double>(edges), what);  // colouring makes a copy
  }
  std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());

  graph.neighbours.resize(edges);
  int* const neighbours = staging.output_for(graph.neighbours);
  for_each_row(space, "coset::algebra::list_conflicts", vertices, vertices,
               ListConflicts{rows, staging.upload(graph.starts), neighbours});
  staging.download(graph.neighbours.data(), neighbours, edges);
  return graph;
}

}  // namespace coset::detail

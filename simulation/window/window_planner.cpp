#include <coset/simulation/window/placing.hpp>
#include <coset/simulation/window/window_planner.hpp>

#include <algorithm>

namespace coset::detail {

WindowPlanner::Cut WindowPlanner::next(std::span<const Operation> operations, std::size_t first_position,
                                       std::span<const Word> support, KeyLayout& layout, double component_scale) {
  const Scan first = scan(operations, support, layout, component_scale);
  End end = first.best();

  // Running past the end of a layer into the next is no gain if the window after it ends where it would have anyway.
  const End shortest = first.ends.front();
  if (shortest.used < end.used && end.used < operations.size() && 8 * shortest.gates >= end.gates) {
    const auto two_windows = [&](End from) {
      const End second = scan(operations.subspan(from.used), support, layout, component_scale).best();
      return static_cast<double>(from.gates + second.gates) / (from.cost + second.cost);
    };
    if (two_windows(shortest) >= two_windows(end)) end = shortest;
  }

  Cut cut{{}, end.used};
  for (const std::size_t at : std::span(first.reaching).first(end.reaching)) {
    place(operations[at], first_position + at, layout, cut.window);
  }
  return cut;
}

WindowPlanner::Scan WindowPlanner::scan(std::span<const Operation> operations, std::span<const Word> support,
                                        const KeyLayout& layout, double component_scale) {
  Scan found;
  std::size_t largest = 1;
  std::size_t noise = 0;
  const auto may_end = [&](std::size_t used) {
    const double size = static_cast<double>(largest) / component_scale;
    found.ends.push_back({used, found.reaching.size(), found.reaching.size() - noise, 1 + size * size});
  };

  graph_.clear();
  std::vector<Bit> bits;
  std::size_t used = 0;
  for (; used < operations.size(); ++used) {
    const Operation& operation = operations[used];
    if (operation.is_pauli_noise() ? noise == most_window_noise : graph_.size() == most_gates_) break;
    list_bits(operation, bits);
    const GateGraph::Node node = node_of(bits, operation.channel.get());
    const GateSet neighbours = graph_.neighbours(node);
    if (neighbours.empty() && std::ranges::none_of(bits, [&](Bit bit) { return layout.has(support, bit ^ 1); }) &&
        !(operation.channel && moves_identity(*operation.channel))) {
      continue;
    }
    if (operation.is_pauli_noise()) {
      ++noise;
    } else {
      graph_.add(node, neighbours);
    }
    if (graph_.largest_component() > largest) {
      const bool is_first_gate = graph_.size() == 1;
      if (!is_first_gate) may_end(used);
      largest = graph_.largest_component();
      if (!is_first_gate && static_cast<double>(largest) > 2 * component_scale) return found;
    }
    found.reaching.push_back(used);
  }
  may_end(used);
  return found;
}

const WindowPlanner::End& WindowPlanner::Scan::best() const {
  const auto gates_for_cost = [](const End& end) { return static_cast<double>(end.gates) / end.cost; };
  return *std::ranges::max_element(ends, {}, gates_for_cost);
}

}  // namespace coset::detail

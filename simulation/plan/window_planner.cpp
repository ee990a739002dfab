#include <coset/simulation/plan/window_planner.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

WindowGate placed(const Rotation& rotation, KeyLayout& layout) {
  // A partner's share is i sin G times the string, so the sine takes up the real part of i^(phase + 1).
  const int phase = rotation.generator.phase;
  WindowGate gate{{}, {rotation.cos, ((phase + 1) & 2) != 0 ? -rotation.sin : rotation.sin}, phase % 2 == 0};
  rotation.generator.for_each_set_bit([&](Bit bit) { gate.bits.push_back(layout.place(bit)); });
  return gate;
}

}  // namespace

WindowPlanner::Cut WindowPlanner::next(std::span<const Rotation> rotations, std::span<const Word> support,
                                       KeyLayout& layout, double component_scale) {
  const Scan first = scan(rotations, support, layout, component_scale);
  End end = first.best();

  // Running past the end of a layer into the next is no gain if the window after it ends where it would have anyway.
  const End shortest = first.ends.front();
  if (shortest.used < end.used && end.used < rotations.size() && 8 * shortest.gates >= end.gates) {
    const auto two_windows = [&](End from) {
      const End second = scan(rotations.subspan(from.used), support, layout, component_scale).best();
      return static_cast<double>(from.gates + second.gates) / (from.cost + second.cost);
    };
    if (two_windows(shortest) >= two_windows(end)) end = shortest;
  }

  Cut cut{{}, end.used};
  for (std::size_t gate = 0; gate < end.gates; ++gate)
    cut.window.gates.push_back(placed(rotations[first.reaching[gate]], layout));
  return cut;
}

WindowPlanner::Scan WindowPlanner::scan(std::span<const Rotation> rotations, std::span<const Word> support,
                                        const KeyLayout& layout, double component_scale) {
  Scan found;
  std::size_t largest = 1;
  const auto may_end = [&](std::size_t used) {
    const double size = static_cast<double>(largest) / component_scale;
    found.ends.push_back({used, found.reaching.size(), 1 + size * size});
  };

  graph_.clear();
  std::vector<Bit> bits;
  std::size_t used = 0;
  for (; used < rotations.size() && graph_.size() < most_gates_; ++used) {
    bits.clear();
    rotations[used].generator.for_each_set_bit([&](Bit bit) { bits.push_back(bit); });
    const GateSet neighbours = graph_.anticommuting(bits);
    if (neighbours.empty() &&
        std::none_of(bits.begin(), bits.end(), [&](Bit bit) { return layout.has(support, bit ^ 1); })) {
      continue;
    }
    graph_.add(bits, neighbours);
    if (graph_.largest_component() > largest) {
      may_end(used);
      largest = graph_.largest_component();
      if (static_cast<double>(largest) > 2 * component_scale) return found;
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

#include <coset/simulation/window/gate_graph.hpp>

#include <algorithm>

namespace coset::detail {

GateSet GateGraph::neighbours(const Node& node) const {
  GateSet gates;
  for (const Bit bit : node.bits) {
    if ((bit ^ 1) >= gates_with_bit_.size()) continue;
    for (std::size_t w = 0; w < gates.words.size(); ++w) {
      const Word column = gates_with_bit_[bit ^ 1].words[w];
      gates.words[w] = add_column(gates.words[w], column, node.is_channel ? ~Word{0} : channels_.words[w]);
    }
  }
  return gates;
}

void GateGraph::add(const Node& node, GateSet neighbours) {
  const std::size_t gate = size();
  for (const Bit bit : node.bits) {
    if (bit >= gates_with_bit_.size()) gates_with_bit_.resize(bit + 1);
    gates_with_bit_[bit].insert(gate);
  }
  used_bits_.insert(used_bits_.end(), node.bits.begin(), node.bits.end());
  costs_.push_back(node.cost);
  if (node.is_channel) channels_.insert(gate);
  if (node.is_always_active) {
    neighbours |= always_active_;
    always_active_.insert(gate);
  }

  GateSet joined;
  for (std::size_t w = 0; w < joined.words.size(); ++w) {
    for (Word left = neighbours.words[w] & ~joined.words[w]; left != 0; left &= ~joined.words[w]) {
      joined |= members_[component(64 * w + lowest_bit(left))];
    }
  }
  joined.insert(gate);
  members_.push_back(joined);
  last_of_component_.push_back(gate);
  std::size_t count = 0;
  joined.for_each([&](std::size_t member) {
    last_of_component_[member] = gate;
    count += costs_[member];
  });
  largest_component_ = std::max(largest_component_, count);
}

void GateGraph::clear() {
  for (const Bit bit : used_bits_) gates_with_bit_[bit] = {};
  used_bits_.clear();
  last_of_component_.clear();
  members_.clear();
  costs_.clear();
  channels_ = always_active_ = {};
  largest_component_ = 0;
}

}  // namespace coset::detail

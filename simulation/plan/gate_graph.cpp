#include <coset/simulation/plan/gate_graph.hpp>

#include <algorithm>

namespace coset::detail {

GateSet GateGraph::anticommuting(std::span<const Bit> bits) const {
  GateSet gates;
  for (const Bit bit : bits) {
    if ((bit ^ 1) >= gates_with_bit_.size()) continue;
    for (std::size_t w = 0; w < gates.words.size(); ++w) gates.words[w] ^= gates_with_bit_[bit ^ 1].words[w];
  }
  return gates;
}

void GateGraph::add(std::span<const Bit> bits, const GateSet& neighbours) {
  const std::size_t gate = size();
  for (const Bit bit : bits) {
    if (bit >= gates_with_bit_.size()) gates_with_bit_.resize(bit + 1);
    gates_with_bit_[bit].insert(gate);
  }
  used_bits_.insert(used_bits_.end(), bits.begin(), bits.end());

  GateSet joined;
  for (std::size_t w = 0; w < joined.words.size(); ++w) {
    for (Word left = neighbours.words[w] & ~joined.words[w]; left != 0; left &= ~joined.words[w]) {
      const GateSet& other = members_[component(64 * w + lowest_bit(left))];
      for (std::size_t v = 0; v < joined.words.size(); ++v) joined.words[v] |= other.words[v];
    }
  }
  joined.insert(gate);
  members_.push_back(joined);
  last_of_component_.push_back(gate);
  std::size_t count = 0;
  joined.for_each([&](std::size_t member) {
    last_of_component_[member] = gate;
    ++count;
  });
  largest_component_ = std::max(largest_component_, count);
}

void GateGraph::clear() {
  for (const Bit bit : used_bits_) gates_with_bit_[bit] = {};
  used_bits_.clear();
  last_of_component_.clear();
  members_.clear();
  largest_component_ = 0;
}

}  // namespace coset::detail

#include <coset/simulation/store/tiled/class_route.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {

ClassRoute ClassRoute::of(const Route& route, RowShape shape, std::vector<Word>& arrays) {
  ClassRoute made{shape, KeyOwners(static_cast<int>(route.buckets)), route.buckets, mix_bits(route.seed)};
  arrays.assign(route.bits.begin(), route.bits.end());
  made.is_by_bits = !route.bits.empty();
  if (route.window == nullptr) return made;

  const auto gates = static_cast<int>(route.window->gates.size());
  made.set_words = divide_up(gates, 64);
  made.all_commute = true;
  arrays.resize(made.members(gates));
  const GateGraph graph = route.window->graph();
  for (int gate = 0; gate < gates; ++gate) {
    const auto insert = [&](std::size_t set) { arrays[set + gate / 64] |= Word{1} << gate % 64; };
    const GateGraph::Node node = route.window->gates[gate].node();
    if (node.is_channel) insert(made.channels());
    if (node.is_always_active) insert(made.always_active());
    for (const Bit bit : node.bits) {
      insert(made.readers(static_cast<int>(bit ^ 1)));
      insert(made.holders(static_cast<int>(bit)));
    }
    const std::size_t component = graph.component(gate);
    made.all_commute = made.all_commute && std::cmp_equal(component, gate);
    std::copy_n(graph.members(component).words.begin(), made.set_words, &arrays[made.members(gate)]);
  }
  const std::vector<Word> quotient = route.window->quotient_hash(shape.key_words(), route.seed);
  for (int bit = 0; bit < std::ssize(quotient); ++bit) {
    arrays[made.hashes(bit)] = quotient[bit];
    arrays[made.hashes(bit) + 1] = quotient[bit] ^ mix_bits(made.seed + bit);
  }
  return made;
}

}  // namespace coset::detail

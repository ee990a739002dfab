#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/algebra/partners.hpp>

namespace coset::detail {

std::vector<Partner> list_partners(const PackedSum& sum, std::span<const std::uint64_t> keys, Pairing pairing) {
  std::vector<Partner> partners;
  for (std::uint32_t term = 0; term < sum.size(); ++term) {
    if (pairing == Pairing::all) {
      partners.push_back({keys[term], term, false, {}});
      continue;
    }
    for (std::size_t at = sum.starts[term]; at < sum.starts[term + 1]; ++at) {
      partners.push_back({keys[term], term, sum.starts[term + 1] - sum.starts[term] == 1, sum.blocks[at]});
    }
  }
  const auto word_at = [&](std::size_t partner, std::size_t depth) -> std::uint64_t {
    if (depth == 0) return std::uint64_t{partners[partner].block.index} + 1;
    return depth == 1 ? partners[partner].key : 0;
  };
  return host::in_order(partners, host::order_by_words(partners.size(), word_at));
}

}  // namespace coset::detail

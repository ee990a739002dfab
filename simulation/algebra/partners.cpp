#include <coset/simulation/algebra/partners.hpp>

#include <algorithm>
#include <tuple>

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
  std::ranges::sort(partners, {}, [](const Partner& p) { return std::tuple(p.block.index, p.key, p.term); });
  return partners;
}

}  // namespace coset::detail

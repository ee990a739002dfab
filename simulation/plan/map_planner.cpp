#include <coset/simulation/plan/map_planner.hpp>

#include <algorithm>
#include <vector>

namespace coset::detail {
namespace {

void write_chain(KeyMap& map, Bit bit, const PackedPauli& image, KeyLayout& layout) {
  std::vector<Bit> bits;
  image.for_each_set_bit([&](Bit set) { bits.push_back(layout.place(set)); });
  std::sort(bits.begin(), bits.end());
  map.changed[bit / 64] |= Word{1} << bit % 64;
  std::size_t link = bit;
  map.links[link] = {0, bits[0] / 64 * 4 + image.phase, 0};
  for (const Bit set : bits) {
    if (map.links[link].word_and_phase / 4 != set / 64) {
      link = map.links[link].next = static_cast<std::uint32_t>(map.links.size());
      map.links.push_back({0, set / 64 * 4, 0});
    }
    map.links[link].bits |= Word{1} << set % 64;
  }
}

}  // namespace

std::optional<KeyMap> plan_key_map(const Segment& segment, std::span<const Word> support, KeyLayout& layout) {
  const auto acts = [&](const BitImage& changed) { return layout.has(support, changed.bit); };
  // A weight limit falls due even where this Clifford does nothing, if an earlier one was part of the same run.
  const bool is_due = segment.truncates && std::ranges::all_of(segment.operations, &Operation::is_idle);
  if (!is_due && std::none_of(segment.clifford.begin(), segment.clifford.end(), acts)) return std::nullopt;

  KeyMap map{{}, std::vector<Word>(support.size()), segment.truncates};
  for (Bit bit = 0; bit < 64 * support.size(); ++bit) map.links.push_back({Word{1} << bit % 64, bit / 64 * 4, 0});
  for (const BitImage& changed : segment.clifford) {
    if (acts(changed)) write_chain(map, layout.place(changed.bit), changed.image, layout);
  }
  map.changed.resize(std::max<std::size_t>(support.size(), layout.key_words()));
  return map;
}

}  // namespace coset::detail

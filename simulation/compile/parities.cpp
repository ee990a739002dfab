#include <coset/simulation/compile/parities.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

/// The strings by which the kick can multiply a term. A Clifford has one for each bit that it changes.
std::vector<PackedPauli> steps_of_kick(const Mirror& mirror) {
  std::vector<PackedPauli> steps;
  for (const BitImage& changed : mirror.kick_clifford) {
    steps.emplace_back().assign_product(changed.image, PackedPauli::of_bit(changed.bit));
  }
  for (const Operation& rotation : mirror.kick) steps.push_back(rotation.generator);
  return steps;
}

}  // namespace

// This goes from the end to the start. Of the parities that anticommute with a rotation, the one that lasts longest
// begins after it, and the others are multiplied by that one, which makes them commute and changes none of their ends.
std::vector<Parity> find_parities(const Mirror& mirror, std::size_t qubits) {
  std::vector<Parity> open;  // by falling end
  open.reserve(2 * qubits);
  for (Bit bit = 0; bit < 2 * qubits; ++bit) open.push_back({PackedPauli::of_bit(bit)});

  const std::vector<PackedPauli> kick = steps_of_kick(mirror);
  const std::size_t half = mirror.half.size();
  std::vector<Parity> found;
  for (std::size_t position = half + kick.size(); position-- > 0;) {
    const PackedPauli& generator = position < half ? mirror.half[position].generator : kick[position - half];
    const auto is_changed = [&](const Parity& parity) { return anticommute(parity.string, generator); };
    const auto longest = std::ranges::find_if(open, is_changed);
    if (longest == open.end()) continue;
    for (auto other = longest + 1; other != open.end(); ++other) {
      if (is_changed(*other)) other->string.assign_product(PackedPauli(other->string), longest->string);
    }
    if (position < half) found.push_back({longest->string, position + 1, longest->end});
    longest->end = position;
    std::rotate(longest, longest + 1, open.end());
  }
  found.insert(found.end(), open.begin(), open.end());
  std::ranges::reverse(found);
  return found;
}

}  // namespace coset::detail

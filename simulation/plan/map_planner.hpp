#pragma once

#include <coset/simulation/engine/key_map.hpp>
#include <coset/simulation/plan/folding.hpp>
#include <coset/simulation/plan/key_layout.hpp>

#include <optional>
#include <span>

namespace coset::detail {

/// The Clifford of a segment for keys within `support`, or nothing if it leaves them alone. Gives slots to the qubits
/// that it reaches.
std::optional<KeyMap> plan_key_map(const Segment& segment, std::span<const Word> support, KeyLayout& layout);

}  // namespace coset::detail

// Turns operations on qubits into gates on the slots of stored rows. Qubits that a gate can change get slots.
#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/terms/key_map.hpp>
#include <coset/simulation/window/key_layout.hpp>
#include <coset/simulation/window/window.hpp>

#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// Sets `bits` to those of an operation's generator or probes, each once.
void list_bits(const Operation& operation, std::vector<Bit>& bits);

/// The node of a gate with these bits. `channel` is null for a rotation.
GateGraph::Node node_of(std::span<const Bit> bits, const ChannelPart* channel);

/// Whether a channel turns the identity into something else.
bool moves_identity(const ChannelPart& channel);

/// Appends an operation to a window.
void place(const Operation& operation, std::size_t position, KeyLayout& layout, Window& window);

/// The Clifford of a segment for keys within `support`, or nothing if it leaves them alone. Gives slots to the qubits
/// that it reaches.
std::optional<KeyMap> plan_key_map(const Segment& segment, std::span<const Word> support, KeyLayout& layout);

}  // namespace coset::detail

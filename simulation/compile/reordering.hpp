#pragma once

#include <coset/simulation/compile/folding.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

/// For each operation of some segments, a layer: one more than that of any earlier operation of its segment that it may
/// not commute with, or of any earlier segment. Pauli noise joins no components of a window, so it shares a layer with
/// its neighbours. A stable sort by layer therefore moves operations only past those that they commute with.
///
/// Two operations commute, at any angle, if their generators and probes all do, or if both are Pauli noise.
std::vector<std::size_t> find_layers(std::span<const Segment> segments);

/// Sorts each segment stably by `layers`. Sources stay in their places, so that progress does not jump about.
void sort_by_layer(std::span<Segment> segments, std::span<const std::size_t> layers);

/// Brings a stage's way back into the reverse of the order that `sort_by_layer` gives its way forward. `back` undoes
/// the last operations of those that `forward_layers` stands for.
void mirror_layers(std::span<Segment> back, std::span<const std::size_t> forward_layers);

}  // namespace coset::detail

// A checkpoint file, but for its rows. Each function takes its root group, and throws Error when it fails.
#pragma once

#include <coset/io/hdf5/group.hpp>
#include <coset/simulation/run/checkpointer.hpp>

namespace coset::detail::hdf5 {

void write_traits(const Group& root, const std::vector<RunTrait>& traits);

/// Throws with what differs.
void check_traits(const Group& root, const std::vector<RunTrait>& traits);

void write_snapshot(const Group& root, const Snapshot& snapshot);
Snapshot read_snapshot(const Group& root);

}  // namespace coset::detail::hdf5

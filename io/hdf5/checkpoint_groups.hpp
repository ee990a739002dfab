// The parts of a checkpoint file. Each function takes its root group, and throws Error when it fails.
#pragma once

#include <coset/io/hdf5/group.hpp>
#include <coset/simulation/engine/checkpointer.hpp>

namespace coset::detail::hdf5 {

void write_traits(const Group& root, const std::vector<RunTrait>& traits);

/// Throws with what differs.
void check_traits(const Group& root, const std::vector<RunTrait>& traits);

void write_snapshot(const Group& root, const Snapshot& snapshot);
Snapshot read_snapshot(const Group& root);

/// Follows `write_snapshot`.
void write_stored_rows(const Group& root, const Snapshot& snapshot,
                       const std::function<void(const Checkpointer::RowVisitor&)>& visit_rows);

/// See Checkpointer::read_rows. Every row that is shown is a valid one, if perhaps not the one that was written.
void read_stored_rows(const Group& root, std::uint64_t most_rows, const Checkpointer::RowVisitor& visit);

}  // namespace coset::detail::hdf5

// The rows of a checkpoint. Each rank writes one range of them, its part, and each reads one, of any other length.
#pragma once

#include <coset/io/hdf5/dataset.hpp>
#include <coset/simulation/engine/checkpointer.hpp>

#include <filesystem>
#include <functional>

namespace coset::detail::hdf5 {

/// Opens the rows of the group `sum`, and checks their shape.
Dataset open_stored_rows(const Group& sum);

/// Follows `write_snapshot`. All ranks call it for the same `file`, which rank 0 alone has open as `root`.
void write_stored_rows(const Ranks& ranks, const std::filesystem::path& file, const Group* root,
                       const Snapshot& snapshot,
                       const std::function<void(const Checkpointer::RowVisitor&)>& visit_rows);

/// See Checkpointer::read_rows. Every row that is shown is a valid one, if perhaps not the one that was written.
void read_stored_rows(const Ranks& ranks, const Group& root, std::uint64_t most_rows,
                      const Checkpointer::RowVisitor& visit);

}  // namespace coset::detail::hdf5

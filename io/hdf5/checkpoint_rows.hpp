// The rows of a checkpoint. Each rank writes one range of them, its part, and each reads one, of any other length.
#pragma once

#include <coset/io/hdf5/dataset.hpp>
#include <coset/simulation/run/checkpointer.hpp>

#include <filesystem>
#include <functional>

namespace coset::detail::hdf5 {

/// The name under the root of one of Snapshot::groups.
std::string name_of_saved_group(std::size_t group, std::size_t groups);
std::size_t count_saved_groups(const Group& root);

/// Opens the rows of such a group, and checks their shape.
Dataset open_stored_rows(const Group& sum);

/// Follows `write_snapshot`. All ranks call it for the same `file`, which rank 0 alone has open as `root`.
void write_stored_rows(const Ranks& ranks, const std::filesystem::path& file, const Group* root,
                       const Snapshot& snapshot, const Checkpointer::GroupSource& visit_group);

/// See Checkpointer::read_rows. Every row that is shown is a valid one, if perhaps not the one that was written.
void read_stored_rows(const Ranks& ranks, const Group& root, std::size_t group, std::uint64_t most_rows,
                      const Checkpointer::RowVisitor& visit);

}  // namespace coset::detail::hdf5

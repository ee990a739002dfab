// The reports of a run's repeats, as a group with a list for each field.
#pragma once

#include <coset/io/hdf5/group.hpp>
#include <coset/simulation/propagate.hpp>

#include <cstddef>
#include <vector>

namespace coset::detail::hdf5 {

void write_history(const Group& history, const std::vector<StepReport>& steps);

/// `cutoff` is that of all steps if the group has none.
std::vector<StepReport> read_history(const Group& history, double cutoff);

/// Throws std::invalid_argument unless there is a number for each step and string.
void check_overlaps(const std::vector<std::vector<double>>& overlaps, std::size_t steps, std::size_t strings);

}  // namespace coset::detail::hdf5

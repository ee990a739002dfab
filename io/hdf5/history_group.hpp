// The group that holds the reports of a run's repeats. It has a list for each of their fields, and a matrix for each
// field of their overlaps.
#pragma once

#include <coset/io/hdf5/file.hpp>
#include <coset/simulation/propagate.hpp>

#include <cstddef>
#include <vector>

namespace coset::detail::hdf5 {

/// Requires that all steps have the same number of overlaps.
void write_history(const Group& history, const std::vector<StepReport>& steps);

/// `cutoff` is that of all steps if the group has none. Other fields that Coset 0.1.0 did not write keep their
/// defaults.
std::vector<StepReport> read_history(const Group& history, double cutoff);

/// Whether the group has those other fields, of which the uncertainty is one.
bool has_uncertainties(const Group& history);

/// Whether each step has this many overlaps.
bool have_overlaps(const std::vector<StepReport>& steps, std::size_t strings);

/// Returns `steps` with overlaps that were gathered apart from them, a row for each step. Throws std::invalid_argument
/// unless there is a number for each step and string.
std::vector<StepReport> with_overlaps(std::vector<StepReport> steps, const std::vector<std::vector<double>>& rows,
                                      std::size_t strings);

/// The values of the overlaps, a row for each step.
std::vector<std::vector<double>> overlap_rows(const std::vector<StepReport>& steps);

}  // namespace coset::detail::hdf5

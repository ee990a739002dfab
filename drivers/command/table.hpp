// The report for people.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "inputs.hpp"
#include "record.hpp"
#include "summary.hpp"

namespace coset::command {

/// Writes to the standard output at once.
void print(const std::string& text);

/// The line that says what is being run.
std::string circuit_heading(const Inputs& inputs);

/// The line that says what is being measured, how and where. `cutoff` may be empty.
std::string observable_heading(const RunSettings& settings, const std::string& name, std::size_t terms,
                               const std::string& cutoff, const std::string& backend);

/// The heads of the columns, and one line for each step. Steps count from 1.
std::string step_heads(const RunSettings& settings);
std::string step_row(const RunSettings& settings, std::size_t step, const StepReport& report);

/// The same for a ladder of cutoffs.
std::string rung_heads();
std::string rung_row(const Rung& rung);

/// A line for each step and a column for each string, in blocks that fit a terminal.
std::string overlap_table(const PauliSum& strings, const std::vector<std::vector<double>>& overlaps);

/// Each derivative with its gate; of a long gradient, only the largest.
std::string gradient_table(const Inputs& inputs, const std::vector<double>& gradient);

/// The settings and the last step of a result file, its largest terms, and its spectrum.
std::string inspection_tables(const SavedResult& result, const Summary& summary);

}  // namespace coset::command

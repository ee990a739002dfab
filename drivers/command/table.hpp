// The report for people.
#pragma once

#include <coset/io/result_file.hpp>
#include <coset/simulation/propagate.hpp>

#include <cstddef>
#include <string>

namespace coset::command {

/// The shortest text that reads back as `number`.
std::string shortest_text(double number);

/// What is being run and where, then the heads of the columns.
std::string table_heading(const RunSettings& settings, std::size_t gates, const std::string& backend);

/// One line. Steps count from 1.
std::string table_row(std::size_t step, const StepReport& report);

}  // namespace coset::command

// The report for programs: one object on one line, with numbers that read back exactly.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <optional>
#include <string>
#include <vector>

#include "record.hpp"
#include "summary.hpp"

namespace coset::command {

/// A run that finished or was interrupted. `error` says what ended it, or what failed after it.
std::string json_report(const RunSettings& settings, const std::vector<Record>& records,
                        const std::optional<std::string>& error = {});

/// A run that stopped at the budget. It has no `value`, so that no program takes an early step for the answer.
std::string json_report(const RunSettings& settings, const std::vector<Record>& records,
                        const MemoryBudgetExceeded& stop);

/// A ladder of cutoffs, and the word for why it ended.
std::string json_report(const PropagateOptions& options, const std::vector<Rung>& rungs, const std::string& ending);

/// A ladder whose first run stopped at the budget.
std::string json_report(const MemoryBudgetExceeded& stop);

/// A result file.
std::string json_report(const SavedResult& result, const Summary& summary);

}  // namespace coset::command

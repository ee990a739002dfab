// The report for programs: one object on one line, with numbers that read back exactly.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <optional>
#include <string>

namespace coset::command {

/// A run that finished. `error` says what failed after it.
std::string json_report(const PropagateResult& result, const std::optional<std::string>& error = {});

/// A run that stopped at the budget. It has no `value`, so that no program takes an early step for the answer.
std::string json_report(const MemoryBudgetExceeded& stop);

}  // namespace coset::command

#pragma once

#include "subcommand.hpp"

namespace coset::command {

/// One run for each cutoff of a falling ladder.
Subcommand converge_command();

}  // namespace coset::command

#pragma once

#include "subcommand.hpp"

namespace coset::command {

/// `coset inspect`: shows the settings, the largest terms and the spectrum of a result file.
Subcommand inspect_command();

}  // namespace coset::command

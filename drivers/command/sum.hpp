#pragma once

#include "subcommand.hpp"

namespace coset::command {

/// `coset sum`: arithmetic on sums, and their matrices.
Subcommand sum_command();

}  // namespace coset::command

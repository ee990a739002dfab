#pragma once

#include "subcommand.hpp"

namespace coset::command {

/// `coset groups`: splits a Hamiltonian into groups of commuting terms.
Subcommand groups_command();

}  // namespace coset::command

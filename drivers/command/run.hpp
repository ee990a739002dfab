// If one of these throws, whatever was computed has been printed.
#pragma once

#include "subcommand.hpp"

namespace coset::command {

Subcommand run_command();

/// `run` on the Trotter step of a Hamiltonian.
Subcommand evolve_command();

}  // namespace coset::command

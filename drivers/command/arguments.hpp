#pragma once

#include <vector>

#include "subcommand.hpp"

namespace coset::command {

/// Hands the values on the command line to the flags of the subcommand that it names, and returns that one.
/// Returns null if it was asked for help or the version, and has printed that. Throws UsageError.
const Subcommand* parse_arguments(const std::vector<Subcommand>& subcommands, int argc, const char* const* argv);

}  // namespace coset::command

#pragma once

#include <stdexcept>

#include "subcommand.hpp"

namespace coset::command {

/// The run stopped at the memory budget. The message says what to try.
class StoppedAtBudget : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `coset run`. If it throws, whatever was computed has been printed.
Subcommand run_command();

}  // namespace coset::command

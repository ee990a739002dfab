#pragma once

#include <stdexcept>

#include "arguments.hpp"

namespace coset::command {

/// The run stopped at the memory budget. The message says what to try.
class StoppedAtBudget : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Does `coset run`, and prints its report. If it throws, whatever was computed has been printed.
void run(const RunArguments& arguments);

}  // namespace coset::command

#pragma once

#include <coset/io/result_file.hpp>
#include <coset/simulation/circuit.hpp>

#include "run_arguments.hpp"

namespace coset::command {

struct Inputs {
  Circuit circuit;
  RunSettings settings;
};

/// Reads the circuit and the observable, checks that they and the state fit together, and that the output can be
/// written. Throws with a message for the user otherwise.
Inputs load_inputs(const RunArguments& arguments);

}  // namespace coset::command

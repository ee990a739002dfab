#pragma once

#include <coset/io/circuits/program.hpp>
#include <coset/io/result_file.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backend.hpp"
#include "run_arguments.hpp"

namespace coset::command {

struct Inputs {
  std::vector<detail::Program> programs;  ///< the preparation, if there is one, and then the circuit
  std::vector<PauliSum> observables;
  RunSettings settings;  ///< with the first observable

  const Circuit& circuit() const { return programs.back().circuit; }
};

/// Reads a sum, or the file that holds one. Messages call it `flag`.
PauliSum load_sum(const std::string& flag, const std::string& text_or_file, const RunArguments& arguments,
                  std::optional<std::size_t> qubits = {});

/// Reads all files, checks that they fit together and that the output can be written, and warns of noise that is not
/// used. Throws with a message for the user otherwise. Starts `backend`, as late as it can.
Inputs load_inputs(const RunArguments& arguments, std::optional<Backend>& backend);

}  // namespace coset::command

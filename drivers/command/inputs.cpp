#include "inputs.hpp"

#include <coset/io/pauli_sum_text.hpp>
#include <coset/io/qasm.hpp>
#include <coset/io/replace_file.hpp>
#include <coset/io/text/wording.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace coset::command {
namespace {

namespace fs = std::filesystem;
using detail::counted;
using detail::in_quotes;

/// Why `text` is not a sum, or nothing if it is one.
std::optional<std::string> fault_as_sum(const std::string& text) {
  try {
    parse_pauli_sum(text);
    return {};
  } catch (const InputError& error) {
    if (error.line() == 0) return std::string("it ") + error.cause();
    const std::string line = error.line() > 1 ? "line " + std::to_string(error.line()) + ", " : "";
    return "at " + line + "column " + std::to_string(error.column()) + ", " + error.cause();
  }
}

PauliSum load_observable(const std::string& text_or_file, std::size_t qubits) {
  const std::string flag = "--observable " + in_quotes(text_or_file);
  const std::optional<std::string> fault = fault_as_sum(text_or_file);
  std::error_code file_error;
  const fs::file_status status = fs::status(text_or_file, file_error);

  if (fault && !fs::exists(status)) {
    throw UsageError(flag + " is neither a file nor a Pauli sum\n  as a file: " + file_error.message() +
                     "\n  as a sum: " + *fault);
  }
  if (fault) return read_pauli_sum(text_or_file, {.qubits = qubits});
  if (fs::is_regular_file(status)) {
    throw UsageError(flag + " is both a file and a Pauli sum; write " + in_quotes("./" + text_or_file) +
                     " for the file, or " + in_quotes(text_or_file + ' ') + " for the sum");
  }
  try {
    return parse_pauli_sum(text_or_file, {.qubits = qubits});
  } catch (const InputError& error) {
    throw UsageError(flag + ": " + error.cause());
  }
}

void check_output(const std::string& output, const RunArguments& arguments) {
  for (const std::string& input : {arguments.source, arguments.observables[0]}) {
    if (std::error_code is_absent; fs::equivalent(output, input, is_absent)) {
      throw UsageError("--output would overwrite the input " + in_quotes(input));
    }
  }
  detail::check_replaceable(output);
}

}  // namespace

Inputs load_inputs(const RunArguments& arguments) {
  Circuit circuit = read_qasm(arguments.source);
  const std::size_t qubits = circuit.qubits();
  PauliSum observable = load_observable(arguments.observables[0], qubits);
  PropagateOptions options = arguments.options;
  options.state = arguments.state.value_or("");
  if (const ProductState& state = options.state; !state.empty() && state.size() != qubits) {
    throw UsageError("--state has " + counted(state.size(), "bit") + ", but the circuit has " +
                     counted(qubits, "qubit"));
  }
  if (arguments.output) check_output(*arguments.output, arguments);
  return {std::move(circuit), {arguments.source, qubits, std::move(observable), options, arguments.backend}};
}

}  // namespace coset::command

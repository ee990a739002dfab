#include "inputs.hpp"

#include <coset/core/free_memory.hpp>
#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>
#include <coset/io/pauli_sum_file.hpp>
#include <coset/io/product_state_text.hpp>
#include <coset/simulation/trotter.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <new>
#include <system_error>
#include <utility>

#include "common/problem.hpp"
#include "job.hpp"

namespace coset::drivers {
namespace {

namespace fs = std::filesystem;
using detail::counted;
using detail::in_quotes;
using detail::Program;
using detail::sums::Role;

void warn(const std::string& message) { std::cerr << "coset: warning: " << detail::printable(message) << '\n'; }

/// A GrowthLimit that ends at the first allocation that fails. The destructor of a JSON tree allocates, and would
/// otherwise end the program while the failure unwinds the stack.
class LimitUntilFailure {
 public:
  explicit LimitUntilFailure(std::uint64_t bytes) {
    limit_.emplace(bytes);
    std::set_new_handler([] {
      limit_.reset();
      throw std::bad_alloc();
    });
  }
  LimitUntilFailure(const LimitUntilFailure&) = delete;
  LimitUntilFailure& operator=(const LimitUntilFailure&) = delete;
  ~LimitUntilFailure() {
    std::set_new_handler(nullptr);
    limit_.reset();
  }

 private:
  static inline std::optional<detail::GrowthLimit> limit_;
};

/// Returns what `read` does, unless that takes more memory than this rank's budget. The message says that it
/// was `doing` something to `file`.
template <class Read>
auto within_budget(const RunArguments& arguments, const std::string& file, const Read& read,
                   const std::string& doing = "reading ") {
  const std::uint64_t budget = host_budget(arguments.options);
  // The limit covers neither the pages of the reader's code, nor what a failure takes while it unwinds the stack.
  constexpr std::uint64_t bytes_beyond_limit = 2 << 20;
  try {
    const WhileReading reading;
    const LimitUntilFailure limit(budget + uncounted_input_bytes - bytes_beyond_limit);
    return read();
  } catch (const std::bad_alloc&) {
    throw StoppedAtBudget(too_large_for(budget, doing + in_quotes(file)).what());
  }
}

Program load_program(const std::string& file, const RunArguments& arguments, const ReadCircuitOptions& options) {
  return within_budget(arguments, file, [&] { return detail::read_program(file, options); });
}

bool holds_hamiltonian(const std::string& file, const RunArguments& arguments) {
  if (std::error_code is_absent; !fs::is_regular_file(file, is_absent)) return false;  // a pipe is read only once
  const auto read = [&] { return detail::sums::read_file(file, {.qubit_order = QubitOrder::left}, Role::hamiltonian); };
  try {
    return !within_budget(arguments, file, read).sum.empty();
  } catch (const std::exception&) {
    return false;
  }
}

Program load_circuit(const RunArguments& arguments, const ReadCircuitOptions& options) {
  try {
    return load_program(arguments.source, arguments, options);
  } catch (const InputError&) {
    if (!holds_hamiltonian(arguments.source, arguments)) throw;
    throw UsageError(in_quotes(arguments.source) + " holds a sum, not a circuit; for a Hamiltonian, give --time to " +
                     "'coset evolve' or 'coset converge'");
  }
}

/// Why `text` is not a sum, or nothing if it is one.
std::optional<std::string> fault_as_sum(const std::string& text, std::optional<QubitOrder> order, Role role) {
  try {
    detail::sums::parse_text(text, {.qubit_order = order}, role);
    return {};
  } catch (const InputError& error) {
    if (error.line() == 0) return std::string("it ") + error.cause();
    const std::string line = error.line() > 1 ? "line " + std::to_string(error.line()) + ", " : "";
    return "at " + line + "column " + std::to_string(error.column()) + ", " + error.cause();
  }
}

ProductState load_state(const RunArguments& arguments) {
  const std::string& given = *arguments.state;
  std::error_code is_absent;
  const fs::file_status status = fs::status(given, is_absent);
  if (given.empty() || given.find_first_not_of("01+-rl") != std::string::npos) {
    if (!fs::exists(status)) {
      FlagValue{"--state", given}.refuse("one of 0, 1, +, -, r and l for each qubit, or a file of Bloch vectors");
    }
    if (arguments.state_order) throw UsageError("--state-order is for labels; Bloch vectors start with qubit 0");
    return within_budget(arguments, given, [&] { return read_product_state(given); });
  }
  if (fs::is_regular_file(status)) {
    throw UsageError("--state " + in_quotes(given) + " is both a file and a list of labels; write " +
                     in_quotes("./" + given) + " for the file, or rename it");
  }
  const std::string reversed(given.rbegin(), given.rend());
  if (!arguments.state_order && arguments.qubit_order == QubitOrder::right && reversed != given) {
    throw UsageError("beside --qubit-order right, either end of --state " + in_quotes(given) +
                     " could be qubit 0; give --state-order right as for Qiskit, or --state-order left");
  }
  return arguments.state_order == QubitOrder::right ? reversed : given;
}

void check_width(const std::string& flag, std::size_t given, std::size_t qubits) {
  if (given == qubits) return;
  throw UsageError(flag + " has " + counted(given, "qubit") + ", but the circuit has " + counted(qubits, "qubit"));
}

void check_output(const std::string& output, const RunArguments& arguments) {
  std::vector<std::string> inputs = arguments.observables;
  inputs.insert(inputs.end(), arguments.jumps.begin(), arguments.jumps.end());
  for (const auto& input : {std::optional(arguments.source), arguments.state, arguments.noise, arguments.prepare,
                            arguments.overlap, arguments.correlator}) {
    if (input) inputs.push_back(*input);
  }
  for (const std::string& input : inputs) {
    if (std::error_code is_absent; fs::equivalent(output, input, is_absent)) {
      throw UsageError("--output would overwrite the input " + in_quotes(input));
    }
  }
}

/// Reads the Hamiltonian into the settings, and returns the circuit of its evolution. That has the qubits of the
/// Hamiltonian and the jumps, and any more that the state or its preparation has.
Program load_evolution(const RunArguments& arguments, Inputs& inputs, std::optional<Backend>& backend) {
  RunSettings& settings = inputs.settings;
  detail::sums::Reading reading = load_sum("the Hamiltonian", arguments.source, arguments, {}, Role::hamiltonian);
  settings.evolution = {.hamiltonian = std::move(reading.sum),
                        .time = *arguments.time,
                        .drives = std::move(reading.drives),
                        .is_imaginary = arguments.beta.has_value()};
  Evolution& evolution = *settings.evolution;
  evolution.order = arguments.order.value_or(evolution.order);
  for (const std::string& jumps : arguments.jumps) {
    std::ranges::move(load_sum("--jumps", jumps, arguments, {}, Role::jumps).complex_sums,
                      std::back_inserter(evolution.jumps));
  }
  const std::size_t label_length = reading.label_length;
  const std::size_t qubits = std::max({evolution.qubits(), label_length, settings.options.state.size(),
                                       inputs.programs.empty() ? 0 : inputs.programs[0].written_qubits()});
  if (qubits > detail::max_file_qubits) {
    throw UsageError("the Hamiltonian and the state need " + counted(qubits, "qubit") +
                     ", which is above the limit of " + detail::with_commas(detail::max_file_qubits));
  }
  check_labels("the Hamiltonian", label_length, "the circuit", qubits);
  if (arguments.group_terms) {
    backend.emplace(arguments.backend, arguments.threads);
    try {
      evolution.hamiltonian =
          backend->in_group_order(evolution.hamiltonian, host_budget(arguments.options), in_quotes(arguments.source));
    } catch (const MemoryBudgetExceeded& stop) {
      throw StoppedAtBudget(stop.what());
    }
  }
  const auto build = [&] {
    if (arguments.correlator_time) {
      inputs.programs.push_back(program_of(
          circuit_before_correlator(evolution, qubits, settings.options.repeat, *arguments.correlator_time)));
      settings.prepare = fmt::format("a time of {}", *arguments.correlator_time);
    }
    auto [circuit, repeat] = trotter_circuit(evolution, qubits, settings.options.repeat);
    settings.steps_per_repeat = std::exchange(settings.options.repeat, repeat) / repeat;
    return program_of(std::move(circuit));
  };
  return within_budget(arguments, arguments.source, build, "building the Trotter step of ");
}

/// The observables that name a detector or a logical observable.
std::vector<std::string> detectors_among(const RunArguments& arguments) {
  std::vector<std::string> names;
  for (const std::string& name : arguments.observables) {
    if (arguments.time || !detail::stim::is_detector_name(name)) continue;
    if (std::error_code is_absent; fs::is_regular_file(name, is_absent)) {
      throw UsageError("--observable " + in_quotes(name) + " is both a file and the name of a detector; write " +
                       in_quotes("./" + name) + " for the file, or rename it");
    }
    if (arguments.options.direction == Direction::schrodinger) {
      throw UsageError("--observable " + in_quotes(name) + " cannot be combined with --direction schrodinger");
    }
    names.push_back(name);
  }
  return names;
}

void check_parameters(const RunArguments& arguments, const std::vector<Program>& programs) {
  for (const auto& parameter : arguments.parameters) {
    const std::string& name = parameter.first;
    if (std::ranges::any_of(programs, [&](const Program& program) { return program.inputs.contains(name); })) continue;
    throw UsageError((arguments.is_sweep ? "--over or --set gives " : "--set gives ") + in_quotes(name) +
                     ", but the circuit has no input of that name");
  }
}

/// The reader has put the parities of the `detectors` on the last qubits of the circuit, in the order of the flags.
std::vector<PauliSum> load_observables(const RunArguments& arguments, const Program& program, std::size_t detectors) {
  std::vector<PauliSum> observables;
  auto parity = static_cast<Qubit>(program.circuit.qubits() - detectors);
  for (const std::string& observable : arguments.observables) {
    if (detectors > 0 && detail::stim::is_detector_name(observable)) {
      observables.emplace_back().add(PauliString(std::vector{PauliFactor{parity++, Pauli::Z}}));
    } else {
      detail::sums::Reading read = load_sum("--observable", observable, arguments, program.written_qubits());
      forbid(read.has_spins && !arguments.spin_order && has_blocked_spins(program.circuit),
             "the circuit has ffsim's gates, which order the spins otherwise than the default for " +
                 in_quotes(observable) + "; give --spin-order blocked");
      observables.push_back(std::move(read.sum));
    }
  }
  return observables;
}

/// The labels of the observable, if it is a projector that only `probability_circuit` can take, and the run allows
/// that.
std::optional<std::string> wide_projector(const RunArguments& arguments, std::size_t qubits) {
  if (arguments.observables.size() != 1 || arguments.is_ladder || arguments.is_sweep || arguments.gradient ||
      arguments.output || arguments.beta)
    return std::nullopt;
  return detail::sums::wide_projector_labels(arguments.observables[0],
                                             {.qubits = qubits, .qubit_order = arguments.qubit_order});
}

}  // namespace

void check_labels(const std::string& sum, std::size_t length, const std::string& other, std::size_t qubits) {
  if (length == 0 || length == qubits) return;
  throw UsageError(
      fmt::format("{} has labels for {}, but {} has {}; give each operator its qubit, as in 'X0 Z2'. For the first "
                  "qubits, 'coset sum scale SUM 1' does that",
                  sum, counted(length, "qubit"), other, detail::with_commas(qubits)));
}

detail::sums::Reading load_sum(const std::string& flag, const std::string& text_or_file, const RunArguments& arguments,
                               std::optional<std::size_t> qubits, Role role) {
  const ReadPauliSumOptions options{.qubits = qubits,
                                    .qubit_order = arguments.qubit_order,
                                    .on_warning = warn,
                                    .spin_order = arguments.spin_order.value_or(SpinOrder::interleaved)};
  const std::string given = flag + ' ' + in_quotes(text_or_file);
  const std::optional<std::string> fault = fault_as_sum(text_or_file, arguments.qubit_order, role);
  std::error_code file_error;
  const fs::file_status status = fs::status(text_or_file, file_error);

  if (fault && !fs::exists(status)) {
    throw UsageError(given + " is neither a file nor a Pauli sum\n  as a file: " + file_error.message() +
                     "\n  as a sum: " + *fault);
  }
  if (fault)
    return within_budget(arguments, text_or_file, [&] { return detail::sums::read_file(text_or_file, options, role); });
  if (fs::is_regular_file(status)) {
    throw UsageError(given + " is both a file and a Pauli sum; write " + in_quotes("./" + text_or_file) +
                     " for the file, or " + in_quotes(text_or_file + ' ') + " for the sum");
  }
  try {
    return detail::sums::parse_text(text_or_file, options, role);
  } catch (const InputError& error) {
    throw UsageError(given + ": " + error.cause());
  }
}

Inputs load_inputs(const RunArguments& arguments, std::optional<Backend>& backend) {
  Inputs inputs;
  RunSettings& settings = inputs.settings;
  settings = {.circuit = arguments.source,
              .options = arguments.options,
              .backend = arguments.backend,
              .noise = arguments.noise.value_or(""),
              .prepare = arguments.prepare.value_or("")};

  ReadCircuitOptions reading{.parameters = arguments.parameters, .on_warning = warn, .u_phase = arguments.u_phase};
  if (arguments.noise) {
    reading.noise = within_budget(arguments, *arguments.noise, [&] { return read_noise_model(*arguments.noise); });
  }
  if (arguments.state) settings.options.state = load_state(arguments);
  if (arguments.prepare) inputs.programs.push_back(load_program(*arguments.prepare, arguments, reading));
  reading.detectors = detectors_among(arguments);
  inputs.programs.push_back(arguments.time ? load_evolution(arguments, inputs, backend)
                                           : load_circuit(arguments, reading));
  check_parameters(arguments, inputs.programs);

  const std::size_t qubits = inputs.programs.back().written_qubits();
  if (arguments.state) check_width("--state", settings.options.state.size(), qubits);
  if (arguments.prepare) check_width("--prepare", inputs.programs[0].written_qubits(), qubits);
  const std::optional<std::string> labels = wide_projector(arguments, qubits);
  inputs.observables = labels ? std::vector{PauliSum{{"I", 1}}}
                              : load_observables(arguments, inputs.programs.back(), reading.detectors.size());
  share_extra_qubits(inputs.programs.back(), inputs.programs[0], settings.options.state);
  settings.qubits = inputs.circuit().qubits();
  settings.observable = inputs.observables.at(0);
  if (arguments.overlap) {
    settings.options.overlap_strings = load_sum("--overlap", *arguments.overlap, arguments, qubits).sum;
  }
  if (arguments.correlator) {
    settings.options.correlator =
        load_sum("--correlator", *arguments.correlator, arguments, qubits, Role::complex_sum).complex_sums.at(0);
  }
  if (arguments.output) check_output(*arguments.output, arguments);

  if (arguments.noise) std::ranges::for_each(add_noise_model(reading.noise, inputs.programs), warn);
  if (inputs.programs.size() > 1) settings.options.prepare = inputs.programs[0].circuit;
  if (labels) {
    settings.steps_per_repeat *= settings.options.repeat;
    inputs.swept = probability_program(inputs.circuit(), *labels, settings.options).circuit;
  }
  if (!backend) backend.emplace(arguments.backend, arguments.threads);
  return inputs;
}

}  // namespace coset::drivers

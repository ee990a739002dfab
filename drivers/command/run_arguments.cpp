#include "run_arguments.hpp"

#include <coset/core/wording.hpp>
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/circuits/readers.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "backend.hpp"
#include "flag_values.hpp"
#include "launch.hpp"

namespace coset::command {
namespace {

using Text = const std::string&;
using Count = Flag::Count;

constexpr std::uint64_t max_threads = 4096;
constexpr std::uint64_t most_terms = 1'000'000'000'000'000;
constexpr const char* budget_variable = "COSET_MEMORY_BUDGET";

Direction parse_direction(Text text) {
  if (text == "heisenberg") return Direction::heisenberg;
  if (text == "schrodinger") return Direction::schrodinger;
  refuse("--direction", "heisenberg or schrodinger", text);
}

Exchange parse_exchange(Text text) {
  if (text == "auto") return Exchange::automatic;
  if (text == "regroup") return Exchange::regroup;
  if (text == "export") return Exchange::export_rows;
  refuse("--exchange", "auto, regroup or export", text);
}

int parse_order(Text text) {
  if (text != "1" && text != "2" && text != "4") refuse("--order", "1, 2 or 4", text);
  return text[0] - '0';
}

QubitOrder parse_qubit_order(Text flag, Text text) {
  if (text != "left" && text != "right") refuse(flag, "left or right", text);
  return text == "left" ? QubitOrder::left : QubitOrder::right;
}

UPhase parse_u_phase(Text text) {
  if (text != "spec" && text != "qiskit") refuse("--u-phase", "spec or qiskit", text);
  return text == "spec" ? UPhase::specification : UPhase::qiskit;
}

void add_parameter(Text text, RunArguments& to) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos) refuse("--set", "a name and its value, such as theta=0.5", text);
  std::string name = text.substr(0, sign);
  std::erase(name, ' ');
  if (to.parameters.contains(name)) throw UsageError("--set gives " + detail::in_quotes(name) + " twice");
  try {
    to.parameters[name] = detail::qasm::parse_angle(text.substr(sign + 1));
  } catch (const InputError& error) {
    throw UsageError("--set " + detail::in_quotes(text) + ": " + error.cause());
  }
}

std::vector<Flag> input_flags(RunArguments& to) {
  return {
      {"CIRCUIT", "", "An OpenQASM 2, OpenQASM 3 or Stim file", [&](Text text) { to.source = text; }, Count::once},
      {"HAMILTONIAN", "", "A sum like 'Z0 Z1 + 0.5 X0', or a file with one", [&](Text text) { to.source = text; },
       Count::once},
      {"--observable", "TEXT_OR_FILE", "A sum like '0.5 X0 Y3 - 2 Z1', a file with one, or a Stim circuit's D3 or L0",
       [&](Text text) { to.observables.push_back(text); }, Count::at_least_once},
      {"--qubit-order", "left|right", "The end of a dense label such as XIZ that is qubit 0; Qiskit's is the right",
       [&](Text text) { to.qubit_order = parse_qubit_order("--qubit-order", text); }},
      {"--set", "NAME=VALUE", "The value of an input of OpenQASM 3, such as theta=pi/4; may be given several times",
       [&](Text text) { add_parameter(text, to); }, Count::any},
      {"--u-phase", "spec|qiskit", "Whose phase U, u2 and u3 have under 'ctrl @'; needed only where it matters",
       [&](Text text) { to.u_phase = parse_u_phase(text); }},
      {"--state", "LABELS_OR_FILE",
       "The state to start from: one of 01+-rl for each qubit, qubit 0 first, or Bloch vectors (default: all 0)",
       [&](Text text) { to.state = text; }},
      {"--state-order", "left|right", "The end of the labels of --state that is qubit 0; Qiskit's is the right",
       [&](Text text) { to.state_order = parse_qubit_order("--state-order", text); }},
      {"--prepare", "CIRCUIT", "A circuit that is applied once to the state, before anything else",
       [&](Text text) { to.prepare = parse_path("--prepare", text); }},
      {"--noise", "FILE", "A noise model in JSON", [&](Text text) { to.noise = parse_path("--noise", text); }},
      {"--repeat", "N", "Apply the circuit N times, and report after each (default 1)",
       [&](Text text) {
         to.options.repeat = parse_count("--repeat", text, 1);
         to.has_repeat = true;
       }},
      {"--direction", "NAME", "heisenberg (default), or schrodinger to push a density operator forwards",
       [&](Text text) { to.options.direction = parse_direction(text); }},
      {"--time", "T", "Evolve for this time", [&](Text text) { to.time = parse_number("--time", text); }},
      {"--steps", "N", "In N Trotter steps", [&](Text text) { to.steps = parse_count("--steps", text, 1); }},
      {"--order", "1|2|4", "The order of the product formula (default 2)",
       [&](Text text) { to.order = parse_order(text); }},
      {"--group-terms", "", "Order the Hamiltonian's terms by commuting groups", [&](Text) { to.group_terms = true; }},
  };
}

std::vector<Flag> truncation_flags(RunArguments& to) {
  return {
      {"--cutoff", "E", "After each gate, drop terms with |coefficient| <= E (default 1e-12)",
       [&](Text text) { to.options.cutoff = parse_magnitude("--cutoff", text); }},
      {"--max-weight", "W", "After each gate, drop terms on more than W qubits (default: no limit)",
       [&](Text text) { to.options.max_weight = parse_count("--max-weight", text, 0); }},
      {"--max-terms", "N", "At intervals, keep only the N largest terms (default: no limit)",
       [&](Text text) { to.options.max_terms = parse_count("--max-terms", text, 1, most_terms); }},
      {"--max-terms-interval", "G",
       "Apply --max-terms after each G gates that can add terms (default " +
           std::to_string(PropagateOptions{}.max_terms_interval) + ')',
       [&](Text text) {
         to.options.max_terms_interval = parse_count("--max-terms-interval", text, 1);
         to.has_max_terms_interval = true;
       }},
      {"--max-memory", "SIZE", "Stay within SIZE, such as 8G, by raising the cutoff as far as needed",
       [&](Text text) {
         to.options.memory_budget = parse_size("--max-memory", text);
         to.options.raise_cutoff = true;
       }},
      {"--dense-gates", "", "Apply each defined gate on one or two qubits as one matrix",
       [&](Text) { to.options.dense_gates = true; }},
      {"--reorder", "", "Move gates past those that they commute with, into layers; this changes what is truncated",
       [&](Text) { to.options.reorder = true; }},
  };
}

std::vector<Flag> output_flags(RunArguments& to) {
  return {
      {"--overlap", "TEXT_OR_FILE", "After each step, report the sum's overlap with each term of this sum",
       [&](Text text) { to.overlap = text; }},
      {"--gradient", "", "Also give the derivative of the value by each angle", [&](Text) { to.gradient = true; }},
      {"--backend", "NAME", "serial, openmp or cuda (default: the fastest built, " + built_backends().at(0) + ')',
       [&](Text text) { to.backend = parse_backend(text); }},
      {"--threads", "N", "Threads of the openmp back end (default: OMP_NUM_THREADS, or all cores)",
       [&](Text text) { to.threads = static_cast<int>(parse_count("--threads", text, 1, max_threads)); }},
      {"--output", "FILE.h5", "Write the final sum, the history and the settings as HDF5",
       [&](Text text) { to.output = parse_path("--output", text); }},
      {"--json", "", "Print one JSON object in place of the table", [&](Text) { to.json = true; }},
  };
}

std::vector<Flag> checkpoint_flags(RunArguments& to) {
  return {
      {"--checkpoint", "FILE.h5", "Save the run at intervals and on SIGUSR1; on SIGTERM or SIGINT, save it and stop",
       [&](Text text) { to.checkpoint = parse_path("--checkpoint", text); }},
      {"--checkpoint-every", "SECONDS",
       "That interval (default " + std::to_string(static_cast<int>(CheckpointOptions{}.every_seconds)) + ')',
       [&](Text text) { to.checkpoint_every = parse_magnitude("--checkpoint-every", text); }},
      {"--resume", "", "Go on from the checkpoint, or start afresh if there is none", [&](Text) { to.resume = true; }},
  };
}

std::vector<Flag> exchange_flags(RunArguments& to) {
  return {
      {"--exchange", "WAY", "On many ranks: regroup, export, or auto for whichever sends fewer bytes (default)",
       [&](Text text) { to.options.exchange = parse_exchange(text); }},
      {"--no-premerge", "", "Export each row that a channel makes, without first summing those with one key",
       [&](Text) { to.options.premerge = false; }},
  };
}

void forbid(bool is_given, const std::string& message) {
  if (is_given) throw UsageError(message);
}

void check_gradient(const RunArguments& arguments) {
  const PropagateOptions& options = arguments.options;
  const std::string start = "--gradient cannot be combined with ";
  forbid(options.dense_gates, start + "--dense-gates: a matrix has no angles");
  forbid(options.max_terms.has_value(), start + "--max-terms; truncate with --cutoff or --max-weight");
  forbid(options.raise_cutoff, start + "--max-memory; truncate with --cutoff or --max-weight");
  forbid(options.direction == Direction::schrodinger, start + "--direction schrodinger");
  forbid(arguments.overlap.has_value(), start + "--overlap; give each a run of its own");
}

void check_checkpoint(const RunArguments& arguments) {
  if (!arguments.checkpoint) {
    forbid(arguments.resume || arguments.checkpoint_every, "--resume and --checkpoint-every need --checkpoint");
    return;
  }
  forbid(arguments.gradient, "--gradient cannot be combined with --checkpoint");
  forbid(arguments.observables.size() > 1,
         "--checkpoint cannot be combined with more than one --observable: a checkpoint holds one sum");
  const auto resolved = [](const std::string& path) {
    std::error_code is_unreachable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), is_unreachable);
  };
  const std::filesystem::path checkpoint = resolved(*arguments.checkpoint);
  forbid(arguments.output && !checkpoint.empty() && resolved(*arguments.output) == checkpoint,
         "--checkpoint and --output must be different files");
}

void check_evolution(const RunArguments& arguments) {
  if (!arguments.time) {
    forbid(arguments.steps || arguments.order || arguments.group_terms,
           "--steps, --order and --group-terms are for a Hamiltonian, and need --time");
    return;
  }
  forbid(!arguments.steps, "--time needs --steps");
  forbid(arguments.has_repeat, "--repeat cannot be combined with --time; --steps counts the repeats");
}

}  // namespace

std::vector<Flag> run_flags(RunArguments& arguments, const std::vector<std::string_view>& names) {
  std::vector<Flag> all;
  for (const auto part : {input_flags, truncation_flags, output_flags, checkpoint_flags, exchange_flags}) {
    for (Flag& flag : part(arguments)) all.push_back(std::move(flag));
  }
  std::vector<Flag> chosen;
  chosen.reserve(names.size());
  for (const std::string_view name : names) {
    chosen.push_back(all.at(static_cast<std::size_t>(std::ranges::find(all, name, &Flag::name) - all.begin())));
  }
  return chosen;
}

void complete(RunArguments& arguments) {
  PropagateOptions& options = arguments.options;
  forbid(arguments.has_max_terms_interval && !options.max_terms, "--max-terms-interval needs --max-terms");
  forbid(arguments.output && arguments.observables.size() > 1,
         "--output cannot be combined with more than one --observable: a result file holds one sum");
  forbid(arguments.state_order && !arguments.state, "--state-order needs --state");
  if (arguments.gradient) check_gradient(arguments);
  check_checkpoint(arguments);
  check_evolution(arguments);

  options.communicator = launched_ranks();
  if (const int share = share_of_cores(); arguments.threads == 0) arguments.threads = share;
  if (arguments.steps) options.repeat = *arguments.steps;
  if (arguments.backend.empty()) arguments.backend = built_backends().at(0);
  if (arguments.backend == "openmp") note_idle_cores(arguments.threads);
  if (const char* budget = std::getenv(budget_variable);
      !options.memory_budget && budget != nullptr && *budget != '\0') {
    options.memory_budget = parse_size(budget_variable, budget);
  }
}

std::string budget_help() {
  return std::string("Without --max-memory, a run stops at 80% of the free memory, or at the size in ") +
         budget_variable + '.';
}

}  // namespace coset::command

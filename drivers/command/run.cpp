#include "run.hpp"

#include <coset/io/hdf5/shared_file.hpp>
#include <coset/io/result_file.hpp>

#include <csignal>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "backend.hpp"
#include "checkpointing.hpp"
#include "inputs.hpp"
#include "json_report.hpp"
#include "notes.hpp"
#include "number_text.hpp"
#include "recorder.hpp"
#include "table.hpp"

namespace coset::command {
namespace {

/// Returns the result if the way that it was computed leaves a sum.
std::optional<PropagateResult> compute(const RunArguments& arguments, const Inputs& inputs, const Backend& backend,
                                       Recorder& recorder) {
  PropagateOptions options = recorder.options();
  std::optional<CheckpointFile> checkpoint;
  if (arguments.checkpoint) {
    options.checkpoint = &checkpoint.emplace(*arguments.checkpoint, recorder.connect(checkpoint_options(arguments)));
  }
  if (arguments.gradient) {
    for (const PauliSum& observable : inputs.observables) {
      recorder.add_gradient(backend.differentiate(inputs.circuit(), observable, options));
    }
  } else if (inputs.observables.size() > 1) {
    backend.expectation_values(inputs.circuit(), inputs.observables, options);
  } else {
    return backend.propagate(inputs.circuit(), inputs.observables[0], options);
  }
  return {};
}

std::string advice(const MemoryBudgetExceeded& stop, const RunArguments& arguments) {
  std::string text = stop.what();
  if (arguments.output) text += "\nNothing was written to " + *arguments.output + '.';
  if (stop.suggested_cutoff() == 0) return text;
  if (!arguments.options.raise_cutoff && !arguments.gradient) {
    text += "\nWith --max-memory SIZE, a run raises its cutoff as far as it must, and finishes.";
  }
  return text + "\nRun it again with --cutoff " + shortest_text(stop.suggested_cutoff());
}

void run(RunArguments& arguments) {
  complete(arguments);
  // A closed pipe must not cost a file.
  if (arguments.output || arguments.checkpoint) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  if (arguments.checkpoint) catch_checkpoint_signals();
  std::optional<Backend> backend;
  const Inputs inputs = load_inputs(arguments, backend);
  const RunSettings& settings = inputs.settings;
  // Of two runs with one output, only the last would leave a result.
  const auto output_lock =
      arguments.output
          ? detail::take_shared_file(detail::Ranks::of(arguments.options.communicator), *arguments.output, "result")
          : nullptr;
  Recorder recorder(arguments, inputs, backend->description());

  std::optional<PropagateResult> result;
  try {
    result = compute(arguments, inputs, *backend, recorder);
  } catch (const MemoryBudgetExceeded& stop) {
    recorder.print_overlaps();
    if (arguments.json) print(json_report(settings, recorder.records(), stop));
    throw StoppedAtBudget(advice(stop, arguments));
  } catch (const RunInterrupted& stop) {
    recorder.print_overlaps();
    if (arguments.json) print(json_report(settings, recorder.records(), stop.what()));
    throw;
  }

  // The JSON comes last, so that it can tell of a file that was not written.
  try {
    if (arguments.output) {
      if (!result) result = backend->propagate(inputs.circuit(), settings.observable, settings.options);
      write_result(*arguments.output, settings, *result, recorder.records()[0].extras);
    }
  } catch (const std::exception& error) {
    if (arguments.json) print(json_report(settings, recorder.records(), error.what()));
    throw;
  }
  if (arguments.json) {
    print(json_report(settings, recorder.records()));
  } else if (arguments.output) {
    print("\nwrote " + *arguments.output + '\n');
  }
}

/// `names` are the flags that come before those that both subcommands have.
Subcommand describe(std::string name, std::string summary, std::vector<std::string_view> names) {
  names.insert(names.end(), {"--observable",
                             "--qubit-order",
                             "--set",
                             "--u-phase",
                             "--state",
                             "--state-order",
                             "--prepare",
                             "--noise",
                             "--direction",
                             "--cutoff",
                             "--max-weight",
                             "--max-terms",
                             "--max-terms-interval",
                             "--max-memory",
                             "--reorder",
                             "--overlap",
                             "--gradient",
                             "--backend",
                             "--threads",
                             "--exchange",
                             "--no-premerge",
                             "--output",
                             "--checkpoint",
                             "--checkpoint-every",
                             "--resume",
                             "--json"});
  const auto arguments = std::make_shared<RunArguments>();
  return {std::move(name), std::move(summary), run_flags(*arguments, names), [arguments] { run(*arguments); },
          "--observable may be given several times. " + budget_help()};
}

}  // namespace

Subcommand run_command() {
  return describe("run", "Compute the expectation value of an observable after a circuit",
                  {"CIRCUIT", "--repeat", "--dense-gates"});
}

Subcommand evolve_command() {
  Subcommand command = describe("evolve", "Follow an observable in time under a Hamiltonian",
                                {"HAMILTONIAN", "--time", "--steps", "--order", "--group-terms"});
  for (Flag& flag : command.flags) {
    if (flag.name == "--time" || flag.name == "--steps") flag.count = Flag::Count::once;
  }
  return command;
}

}  // namespace coset::command

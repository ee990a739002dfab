#include "run.hpp"

#include <coset/io/result_file.hpp>

#include <csignal>
#include <iostream>
#include <memory>
#include <string>

#include "backend.hpp"
#include "inputs.hpp"
#include "json_report.hpp"
#include "progress_bar.hpp"
#include "table.hpp"

namespace coset::command {
namespace {

void print(const std::string& text) { std::cout << text << std::flush; }

PropagateResult propagate_in_view(const Backend& backend, const Inputs& inputs, bool prints_table) {
  PropagateOptions options = inputs.settings.options;
  ProgressBar bar(options.repeat);
  options.on_progress = [&](const Progress& progress) { bar.update(progress); };
  std::size_t steps = 0;
  if (prints_table) {
    print(table_heading(inputs.settings, inputs.circuit.size(), backend.description()));
    options.on_step = [&](const StepReport& report) {
      bar.erase();
      print(table_row(++steps, report));
    };
  }
  return backend.propagate(inputs.circuit, inputs.settings.observable, options);
}

/// The JSON comes last, so that it can tell of a file that was not written.
void finish(const RunArguments& arguments, const RunSettings& settings, const PropagateResult& result) {
  try {
    if (arguments.output) write_result(*arguments.output, settings, result);
  } catch (const std::exception& error) {
    if (arguments.json) print(json_report(result, error.what()));
    throw;
  }
  if (arguments.json) {
    print(json_report(result));
  } else if (arguments.output) {
    print("\nwrote " + *arguments.output + '\n');
  }
}

std::string advice(const MemoryBudgetExceeded& stop, const RunArguments& arguments) {
  std::string text = stop.what();
  if (arguments.output) text += "\nNothing was written to " + *arguments.output + '.';
  return text + "\nRun it again with --cutoff " + shortest_text(stop.suggested_cutoff());
}

void run(RunArguments& arguments) {
  complete(arguments);
  if (arguments.output) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a closed pipe must not cost the file
  const Inputs inputs = load_inputs(arguments);
  const Backend backend(arguments.backend, arguments.threads);
  try {
    finish(arguments, inputs.settings, propagate_in_view(backend, inputs, !arguments.json));
  } catch (const MemoryBudgetExceeded& stop) {
    if (arguments.json) print(json_report(stop));
    throw StoppedAtBudget(advice(stop, arguments));
  }
}

}  // namespace

Subcommand run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {"run", "Compute the expectation value of an observable after a circuit",
          run_flags(*arguments, {"CIRCUIT", "--observable", "--state", "--repeat", "--cutoff", "--max-weight",
                                 "--backend", "--threads", "--output", "--json"}),
          [arguments] { run(*arguments); }, budget_help()};
}

}  // namespace coset::command

#include "run.hpp"

#include <coset/io/result_file.hpp>

#include <iostream>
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

}  // namespace

void run(const RunArguments& arguments) {
  const Inputs inputs = load_inputs(arguments);
  const Backend backend(arguments.backend, arguments.threads);
  try {
    finish(arguments, inputs.settings, propagate_in_view(backend, inputs, !arguments.json));
  } catch (const MemoryBudgetExceeded& stop) {
    if (arguments.json) print(json_report(stop));
    throw StoppedAtBudget(advice(stop, arguments));
  }
}

}  // namespace coset::command

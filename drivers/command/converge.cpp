// `coset converge`: one run for each cutoff of a falling ladder.

#include <coset/io/text/numbers.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "progress_bar.hpp"
#include "report.hpp"

namespace coset::drivers {
namespace {

struct ConvergeArguments {
  RunArguments run;
  std::vector<double> cutoffs;  ///< empty for the default ladder
  std::optional<double> tolerance;
  std::optional<double> max_seconds;
};

std::vector<double> parse_cutoffs(const FlagValue& value) {
  const std::string& text = value.text;
  std::vector<double> cutoffs;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::size_t first = std::min(text.find_first_not_of(' ', start), end);
    const std::optional<double> cutoff = detail::parse_decimal(std::string_view(text).substr(first, end - first));
    if (!cutoff || (!cutoffs.empty() && *cutoff >= cutoffs.back())) {
      value.refuse("falling numbers between commas, such as 1e-3,1e-4,1e-5");
    }
    cutoffs.push_back(*cutoff);
    start = end + 1;
  }
  return cutoffs;
}

/// `cutoff` is that of the last run that was started.
std::string ending_sentence(const Ladder& ladder, double tolerance, double cutoff) {
  switch (ladder.ending()) {
    case Ladder::Ending::exact:
      return "The last run dropped nothing beyond rounding, so no lower cutoff would change it.";
    case Ladder::Ending::bounded:
      return "Dropped L1 proves that the last run's truncation error is at most " + shortest_text(tolerance) + '.';
    case Ladder::Ending::settled:
      return "The value changed by at most " + shortest_text(tolerance) + " twice in a row.";
    case Ladder::Ending::time:
      return "The last run took more than " + shortest_text(ladder.max_seconds()) +
             " seconds. To go on, give a larger --max-seconds, or lower --cutoffs.";
    case Ladder::Ending::memory:
      return "At a cutoff of " + shortest_text(cutoff) + ", the sum outgrew the memory budget.";
    case Ladder::Ending::cutoffs:
      break;
  }
  return "That was the last cutoff.";
}

/// Reports that not even the first run fitted in the budget.
[[noreturn]] void give_up(const MemoryBudgetExceeded& stop, bool as_json) {
  if (as_json) print_json(stop);
  if (stop.suggested_cutoff() == 0) throw StoppedAtBudget(stop.what());
  throw StoppedAtBudget(
      fmt::format("{}\nStart --cutoffs at {} or above.", stop.what(), shortest_text(stop.suggested_cutoff())));
}

void converge(ConvergeArguments& arguments) {
  RunArguments& run = arguments.run;
  if (run.observables.size() > 1) throw UsageError("converge takes one --observable");
  complete(run);
  std::optional<Backend> backend;
  const Inputs inputs = load_inputs(run, backend);
  if (!run.json) {
    print(circuit_heading(inputs) +
          observable_heading(inputs.settings, "", inputs.settings.observable.size(), "", backend->description()) +
          rung_heads());
  }

  PropagateOptions options = inputs.settings.options;
  ProgressBar bar(options.repeat);
  options.on_progress = [&](const Progress& progress) { bar.update(progress); };
  Ladder ladder(inputs.settings.observable, arguments.cutoffs, arguments.tolerance, arguments.max_seconds);
  while (const std::optional<double> cutoff = ladder.next_cutoff()) {
    options.cutoff = *cutoff;
    try {
      ladder.add(backend->propagate(inputs.circuit(), inputs.settings.observable, options).steps.back());
      bar.erase();
      if (!run.json) print(rung_row(ladder.rungs().back()));
    } catch (const MemoryBudgetExceeded& stop) {
      bar.erase();
      if (ladder.rungs().empty()) give_up(stop, run.json);
      ladder.end_at_budget();
    }
  }

  std::string notes = run.time ? "No cutoff removes the Trotter error. To see it, run again with more --steps.\n" : "";
  notes += reorder_note(options);
  if (run.json && !notes.empty()) std::cerr << "coset: " << notes;
  const std::string ending = ending_sentence(ladder, arguments.tolerance.value_or(0), options.cutoff);
  if (run.json) return print_json(options, ladder);
  print('\n' + ending + '\n' + notes);
}

Flags ladder_flags(ConvergeArguments& to) {
  return {
      {"--cutoffs", "E1,E2,...", "The ladder (default: 1e-2, 3e-3, 1e-3 and so on, at the scale of the observable)",
       [&](const FlagValue& value) { to.cutoffs = parse_cutoffs(value); }},
      {"--tolerance", "T", "End once the value has changed by at most T twice in a row",
       [&](const FlagValue& value) { to.tolerance = value.magnitude(); }},
      {"--max-seconds", "S",
       fmt::format("End after a run that took more than S seconds (default {}; with --cutoffs, no limit)",
                   Ladder::default_seconds),
       [&](const FlagValue& value) { to.max_seconds = value.magnitude(); }},
      {"--max-memory", "SIZE", "End at a run that needs more than SIZE, such as 8G",
       [&](const FlagValue& value) { to.run.options.memory_budget = parse_size(value.flag, value.text); }},
  };
}

}  // namespace

Subcommand converge_command() {
  const auto arguments = std::make_shared<ConvergeArguments>();
  RunArguments& to = arguments->run;
  const std::vector<Flags> flags = {{circuit_argument(to)},
                                    ladder_flags(*arguments),
                                    input_flags(to),
                                    option_flags(to, detail::OptionRow::not_in_ladder),
                                    evolution_flags(to, Flag::Count::at_most_once),
                                    backend_flags(to),
                                    {json_flag(to)}};
  return {"converge", "Repeat a run at falling cutoffs, to see how far to trust its value", flags,
          [arguments] { converge(*arguments); },
          "With --time and --steps, a Hamiltonian stands in the place of CIRCUIT, as for 'coset evolve'."};
}

}  // namespace coset::drivers

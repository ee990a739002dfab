// `coset converge`: runs of growing work, and the best value that they support.

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/value_text.hpp"
#include "progress_bar.hpp"
#include "report.hpp"

namespace coset::drivers {
namespace {

struct ConvergeArguments {
  RunArguments run;
  ConvergeSettings ladder;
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

/// Refuses what would change its meaning with the number of Trotter steps.
void check_choice_of_steps(const ConvergeArguments& arguments) {
  const auto refuse_if = [](bool is_given, const std::string& flag, const std::string& cause) {
    forbid(is_given, flag + " needs --steps beside --time, since " + cause);
  };
  refuse_if(!arguments.ladder.cutoffs.empty(), "--cutoffs", "shorter steps need lower cutoffs");
  refuse_if(arguments.run.gradient, "--gradient", "it is by the angles of a step");
  refuse_if(arguments.run.noise.has_value(), "--noise", "each step adds noise");
}

std::string ending_sentence(const Convergence& result, const ConvergeSettings& settings) {
  switch (result.ending) {
    case Ending::exact:
      return "Nothing is left of the uncertainty but rounding.";
    case Ending::tolerance:
      return "The uncertainty is within the tolerance of " + shortest_text(settings.tolerance.value_or(0)) + '.';
    case Ending::time:
      return "No longer run would end within " + shortest_text(settings.seconds()) +
             " seconds. To go on, give a larger --max-seconds.";
    case Ending::memory:
      return "No longer run fits in the memory budget.";
    case Ending::weight:
      return "The weight limit makes most of the error, and no cutoff removes that. To go on, raise --max-weight.";
    case Ending::cutoffs:
      break;
  }
  return "That was the last cutoff.";
}

/// Says that a tolerance was missed, or is empty.
std::string tolerance_note(const Convergence& result, const ConvergeSettings& settings) {
  if (!settings.tolerance || result.largest_uncertainty <= *settings.tolerance) return {};
  const bool is_by_value = result.best.steps.back().uncertainty > *settings.tolerance;
  return fmt::format("The tolerance of {} was NOT met{}.\n", shortest_text(*settings.tolerance),
                     is_by_value               ? ""
                     : settings.has_gradient() ? " by all derivatives"
                                               : " by all overlaps");
}

/// Prints the tables of each observable as its ladder goes, or with --json only the notes.
class LadderPrinter {
 public:
  LadderPrinter(const ConvergeArguments& arguments, const Inputs& inputs, std::string backend)
      : arguments_(arguments), inputs_(inputs), backend_(std::move(backend)), bar_(inputs.settings.options.repeat) {
    if (!arguments.run.json) print(circuit_heading(inputs));
    begin_observable();
  }

  void show(const Progress& progress) { bar_.update(progress, "run " + std::to_string(runs_ + 1)); }

  void add(const Rung& rung) {
    ++runs_;
    bar_.erase();
    if (!arguments_.run.json) print(rung_row(rung, inputs_.settings));
  }

  void finish(const Convergence& result) {
    bar_.erase();
    const std::string missed = tolerance_note(result, arguments_.ladder);
    if (arguments_.run.json) {
      if (!missed.empty()) std::cerr << "coset: " << detail::printable(name().empty() ? "" : name() + ": ") << missed;
    } else {
      print_number_tables(inputs_.settings.options.overlap_strings, result.best.steps, result.best.first_step());
      if (arguments_.run.gradient && !result.runs.empty()) print(gradient_table(inputs_, result.angle_gradient));
      const StepReport& best = result.best.steps.back();
      print(fmt::format("\nvalue {} ({}{})\n{}\n{}", value_text(best.value, best.uncertainty),
                        kind_name(best.uncertainty_kind), arguments_.ladder.evolution ? ", with the Trotter error" : "",
                        ending_sentence(result, arguments_.ladder), missed));
    }
    runs_ = 0;
    if (++present_ < inputs_.observables.size()) begin_observable();
  }

  void erase_bar() { bar_.erase(); }

 private:
  std::string name() const { return inputs_.observables.size() > 1 ? arguments_.run.observables[present_] : ""; }

  void begin_observable() const {
    if (arguments_.run.json) return;
    print((present_ > 0 ? "\n" : "") +
          observable_heading(inputs_.settings, name(), inputs_.observables[present_].size(), "", backend_) +
          rung_heads(inputs_.settings));
  }

  const ConvergeArguments& arguments_;
  const Inputs& inputs_;
  std::string backend_;
  ProgressBar bar_;
  std::size_t present_ = 0;
  std::size_t runs_ = 0;
};

/// Points to `coset echo` if an observable's overlap with itself is asked for and has got no estimate. It is empty
/// otherwise.
std::string echo_note(const Inputs& inputs, const Convergence& result) {
  const PauliSum& strings = inputs.settings.options.overlap_strings;
  const PauliSum& observable = inputs.observables[0];
  const std::vector<Overlap>& overlaps = result.best.steps.back().overlaps;
  const bool is_echo =
      overlaps.size() == 1 && observable.size() == 1 && std::ranges::equal(strings.string(0), observable.string(0));
  if (!is_echo || overlaps[0].uncertainty_kind != UncertaintyKind::range) return {};
  return "If the circuit is some U, a kick, and U undone, 'coset echo' finds this overlap with far less work.\n";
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
  ConvergeSettings& ladder = arguments.ladder;
  run.is_ladder = true;
  complete(run);
  const bool chooses_steps = run.time && !run.steps;
  if (chooses_steps) check_choice_of_steps(arguments);
  std::optional<Backend> backend;
  const Inputs inputs = load_inputs(run, backend);
  if (chooses_steps) ladder.evolution = inputs.settings.evolution;
  ladder.angle_gradient = run.gradient;

  LadderPrinter printer(arguments, inputs, backend->description());
  PropagateOptions options = inputs.settings.options;
  options.on_progress = [&](const Progress& progress) { printer.show(progress); };
  std::vector<Convergence> results;
  try {
    results = converge(*backend, inputs.circuit(), inputs.observables, options, ladder,
                       {.on_rung = [&](const Rung& rung) { printer.add(rung); },
                        .on_observable = [&](const Convergence& result) { printer.finish(result); }});
  } catch (const MemoryBudgetExceeded& stop) {
    printer.erase_bar();
    give_up(stop, run.json);
  }

  std::string notes = run.steps ? "No cutoff removes the Trotter error. To include it, leave out --steps.\n" : "";
  notes += reorder_note(options);
  if (!run.json) notes += echo_note(inputs, results.at(0));
  if (!run.json) return print(notes);
  if (!notes.empty()) std::cerr << "coset: " << notes;
  print_json(inputs.settings, ladder, run.observables, results);
}

Flags ladder_flags(ConvergeArguments& to) {
  return {
      {"--tolerance", "T", "End once the uncertainty is at most T",
       [&](const FlagValue& value) { to.ladder.tolerance = value.magnitude(); }},
      {"--max-seconds", "S",
       fmt::format("End within S seconds in all (default {}; with --cutoffs, no limit)",
                   ConvergeSettings::default_seconds),
       [&](const FlagValue& value) { to.ladder.max_seconds = value.magnitude(); }},
      {"--max-memory", "SIZE", "Make no run that needs more than SIZE, such as 8G",
       [&](const FlagValue& value) { to.run.options.memory_budget = parse_size(value.flag, value.text); }},
      {"--cutoffs", "E1,E2,...",
       "Make just these runs, under the plain rule (default: choose the cutoffs and the rule)",
       [&](const FlagValue& value) { to.ladder.cutoffs = parse_cutoffs(value); }},
      {"--overlap", "TEXT_OR_FILE", "Also converge the sum's overlap with each term of this sum",
       [&](const FlagValue& value) { to.run.overlap = value.text; }},
      {"--gradient", "", "Also converge the derivative of the value by each angle",
       [&](const FlagValue&) { to.run.gradient = true; }},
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
  return {
      "converge", "Find the best value within a time or a tolerance, with its uncertainty", flags,
      [arguments] { converge(*arguments); },
      "With --time, a Hamiltonian stands in the place of CIRCUIT, as for 'coset evolve'. Without --steps, the steps "
      "are chosen, and the uncertainty includes the Trotter error. --observable may be given several times."};
}

}  // namespace coset::drivers

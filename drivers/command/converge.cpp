#include "converge.hpp"

#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flag_values.hpp"
#include "inputs.hpp"
#include "json_report.hpp"
#include "notes.hpp"
#include "number_text.hpp"
#include "progress_bar.hpp"
#include "table.hpp"

namespace coset::command {
namespace {

// The default ladder, as powers of ten below the observable's largest coefficient.
constexpr int first_decade = 2;
constexpr int last_decade = 12;
constexpr double default_seconds = 10;

/// A bound under this share of the observable is all rounding.
constexpr double negligible = 1e-12;

struct ConvergeArguments {
  RunArguments run;
  std::vector<double> cutoffs;  ///< empty for the default ladder
  std::optional<double> tolerance;
  std::optional<double> max_seconds;
};

struct Ending {
  std::string word;
  std::string sentence;
};

std::vector<double> parse_cutoffs(const std::string& text) {
  std::vector<double> cutoffs;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::size_t first = std::min(text.find_first_not_of(' ', start), end);
    const std::optional<double> cutoff = detail::parse_decimal(std::string_view(text).substr(first, end - first));
    if (!cutoff || (!cutoffs.empty() && *cutoff >= cutoffs.back())) {
      refuse("--cutoffs", "falling numbers between commas, such as 1e-3,1e-4,1e-5", text);
    }
    cutoffs.push_back(*cutoff);
    start = end + 1;
  }
  return cutoffs;
}

/// 1e-2, 3e-3, 1e-3 and so on, for a largest coefficient from 1 to 10.
std::vector<double> default_cutoffs(double largest) {
  const int top = largest > 0 ? static_cast<int>(std::floor(std::log10(largest))) : 0;
  const auto decimal = [](const std::string& digit, int exponent) {
    return detail::parse_decimal(digit + 'e' + std::to_string(exponent)).value();
  };
  std::vector<double> cutoffs = {decimal("1", top - first_decade)};
  for (int exponent = top - first_decade - 1; exponent >= top - last_decade; --exponent) {
    cutoffs.insert(cutoffs.end(), {decimal("3", exponent), decimal("1", exponent)});
  }
  return cutoffs;
}

/// A ladder that the user gave ends early only for a reason that the user gave.
std::optional<Ending> reason_to_end(const ConvergeArguments& arguments, const ObservableSize& size,
                                    const std::vector<Rung>& rungs) {
  const StepReport& last = rungs.back().report;
  const bool is_default = arguments.cutoffs.empty();
  if (is_default && last.dropped_l1 <= negligible * size.l1) {
    return Ending{"exact", "The last run dropped nothing beyond rounding, so no lower cutoff would change it."};
  }
  if (const std::optional<double> tolerance = arguments.tolerance) {
    const std::string limit = shortest_text(*tolerance);
    if (last.dropped_l1 <= *tolerance) {
      return Ending{"tolerance", "Dropped L1 proves that the last run's truncation error is at most " + limit + '.'};
    }
    // A value of 0 stays put for as long as the cutoff drops every term that counts.
    const auto is_still = [&](const Rung& rung) {
      return rung.change && std::abs(*rung.change) <= *tolerance && rung.report.value != 0;
    };
    if (rungs.size() > 2 && std::all_of(rungs.end() - 2, rungs.end(), is_still)) {
      return Ending{"tolerance", "The value changed by at most " + limit + " twice in a row."};
    }
  }
  const double seconds = arguments.max_seconds.value_or(is_default ? default_seconds : HUGE_VAL);
  if (last.seconds <= seconds) return {};
  return Ending{"time", "The last run took more than " + shortest_text(seconds) +
                            " seconds. To go on, give a larger --max-seconds, or lower --cutoffs."};
}

Ending climb(const ConvergeArguments& arguments, const Inputs& inputs, const Backend& backend,
             std::vector<Rung>& rungs) {
  const ObservableSize size(inputs.settings.observable);
  PropagateOptions options = inputs.settings.options;
  ProgressBar bar(options.repeat);
  options.on_progress = [&](const Progress& progress) { bar.update(progress); };

  for (const double cutoff : arguments.cutoffs.empty() ? default_cutoffs(size.largest) : arguments.cutoffs) {
    options.cutoff = cutoff;
    Rung rung{.cutoff = cutoff};
    try {
      rung.report = backend.propagate(inputs.circuit(), inputs.settings.observable, options).steps.back();
    } catch (const MemoryBudgetExceeded&) {
      if (rungs.empty()) throw;
      return {"memory", "At a cutoff of " + shortest_text(cutoff) + ", the sum outgrew the memory budget."};
    }
    if (!rungs.empty()) rung.change = rung.report.value - rungs.back().report.value;
    rung.norm_kept = size.norm_kept(rung.report);
    rungs.push_back(rung);
    bar.erase();
    if (!arguments.run.json) print(rung_row(rung));
    if (const std::optional<Ending> ending = reason_to_end(arguments, size, rungs)) return *ending;
  }
  return {"cutoffs", "That was the last cutoff."};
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
  try {
    std::vector<Rung> rungs;
    const Ending ending = climb(arguments, inputs, *backend, rungs);
    const std::string note = trotter_note(inputs.settings) + reorder_note(run.options);
    if (run.json && !note.empty()) std::cerr << "coset: " << note;
    print(run.json ? json_report(run.options, rungs, ending.word) : '\n' + ending.sentence + '\n' + note);
  } catch (const MemoryBudgetExceeded& stop) {
    if (run.json) print(json_report(stop));
    if (stop.suggested_cutoff() == 0) throw StoppedAtBudget(stop.what());
    throw StoppedAtBudget(std::string(stop.what()) + "\nStart --cutoffs at " + shortest_text(stop.suggested_cutoff()) +
                          " or above.");
  }
}

std::vector<Flag> ladder_flags(ConvergeArguments& to) {
  using Text = const std::string&;
  return {
      {"--cutoffs", "E1,E2,...", "The ladder (default: 1e-2, 3e-3, 1e-3 and so on, at the scale of the observable)",
       [&](Text text) { to.cutoffs = parse_cutoffs(text); }},
      {"--tolerance", "T", "End once the value has changed by at most T twice in a row",
       [&](Text text) { to.tolerance = parse_magnitude("--tolerance", text); }},
      {"--max-seconds", "S",
       "End after a run that took more than S seconds (default " + shortest_text(default_seconds) +
           "; with --cutoffs, no limit)",
       [&](Text text) { to.max_seconds = parse_magnitude("--max-seconds", text); }},
      {"--max-memory", "SIZE", "End at a run that needs more than SIZE, such as 8G",
       [&](Text text) { to.run.options.memory_budget = parse_size("--max-memory", text); }},
  };
}

}  // namespace

Subcommand converge_command() {
  const auto arguments = std::make_shared<ConvergeArguments>();
  std::vector<Flag> flags = ladder_flags(*arguments);
  const std::vector<Flag> shared =
      run_flags(arguments->run,
                {"CIRCUIT",       "--observable",  "--qubit-order", "--set",         "--u-phase",   "--repeat",
                 "--state",       "--state-order", "--prepare",     "--noise",       "--direction", "--max-weight",
                 "--dense-gates", "--reorder",     "--time",        "--steps",       "--order",     "--group-terms",
                 "--backend",     "--threads",     "--exchange",    "--no-premerge", "--json"});
  flags.insert(flags.end(), shared.begin(), shared.end());
  return {"converge", "Repeat a run at falling cutoffs, to see how far to trust its value", flags,
          [arguments] { converge(*arguments); },
          "With --time and --steps, a Hamiltonian stands in the place of CIRCUIT, as for 'coset evolve'."};
}

}  // namespace coset::command

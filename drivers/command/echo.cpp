// `coset echo`: the operator Loschmidt echo of a circuit that is some U, a kick, and U undone.

#include <coset/core/wording.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/value_text.hpp"
#include "progress_bar.hpp"
#include "report.hpp"

namespace coset::drivers {
namespace {

struct EchoArguments {
  RunArguments run;
  EchoOptions echo;
  bool has_max_seconds = false;
};

constexpr std::string_view echo_columns = "{:>13} {:>9} {:>16}{:<12} {:>12} {:>8} {:>10} {:>8}\n";

std::string echo_row(const EchoRun& run) {
  const bool has_error = run.sampling_error > 0 && run.samples > 1;
  const std::string text = has_error ? value_text(run.value, run.sampling_error) : value_text(run.value);
  const std::size_t gap = std::min(text.find(' '), text.size());
  return fmt::format(echo_columns, detail::with_commas(run.terms), detail::with_commas(run.samples),
                     text.substr(0, gap), text.substr(gap), fmt::format("{:.1e}", run.interference),
                     fmt::format("{:.1f}", run.splits), fmt::format("{:.1f}%", 100 * run.norm_kept),
                     fmt::format("{:.3f}", run.seconds));
}

/// What the user should know about a result. It is empty if there is nothing to say.
std::string echo_notes(const EchoResult& result, const EchoOptions& options) {
  std::string notes;
  if (result.kick_rotations > result.rotations && result.uncertainty_kind != UncertaintyKind::bound) {
    notes += "Most rotations have no mirror image, and count as the kick. 'coset converge --overlap' may do better.\n";
  }
  if (options.tolerance && result.uncertainty > *options.tolerance) {
    notes += fmt::format("The tolerance of {} was NOT met.\n", shortest_text(*options.tolerance));
  }
  return notes;
}

void print_echo_table(const EchoResult& result) {
  print(fmt::format("{} between the observable and a kick of {}\n\n", detail::counted(result.rotations, "rotation"),
                    detail::with_commas(result.kick_rotations)));
  print(fmt::format(echo_columns, "terms", "samples", "value", " +- sampling", "interference", "splits", "norm kept",
                    "seconds"));
  for (const EchoRun& run : result.runs) print(echo_row(run));
  print(fmt::format("\necho {} ({})\n", value_text(result.value, result.uncertainty),
                    kind_name(result.uncertainty_kind)));
}

void print_echo_json(const EchoResult& result, const EchoOptions& options) {
  nlohmann::ordered_json report = {{"value", result.value},
                                   {"uncertainty", result.uncertainty},
                                   {"uncertainty_kind", kind_name(result.uncertainty_kind)},
                                   {"rotations", result.rotations},
                                   {"kick_rotations", result.kick_rotations},
                                   {"seconds", result.seconds},
                                   {"runs", nlohmann::ordered_json::array()}};
  if (options.tolerance) report["tolerance_met"] = result.uncertainty <= *options.tolerance;
  for (const EchoRun& run : result.runs) {
    report["runs"].push_back({{"terms", run.terms},
                              {"samples", run.samples},
                              {"value", run.value},
                              {"sampling_error", run.sampling_error},
                              {"interference", run.interference},
                              {"splits", run.splits},
                              {"norm_kept", run.norm_kept},
                              {"seconds", run.seconds}});
  }
  print(report.dump() + '\n');
}

/// Shows a bar meanwhile.
EchoResult find_echo(const Backend& backend, const Inputs& inputs, EchoOptions options) {
  ProgressBar bar(1);
  const auto began = std::chrono::steady_clock::now();
  options.on_run = [&](const EchoRun& run) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    const double fraction = options.samples ? static_cast<double>(run.samples) / static_cast<double>(*options.samples)
                                            : taken.count() / options.max_seconds;
    bar.update({.fraction = fraction, .terms = run.terms}, detail::counted(run.samples, "sample"));
  };
  try {
    return backend.echo(inputs.circuit(), inputs.observables[0], options);
  } catch (const MemoryBudgetExceeded& stop) {
    throw StoppedAtBudget(stop.what());
  }
}

void run_echo_command(EchoArguments& arguments) {
  RunArguments& run = arguments.run;
  EchoOptions& options = arguments.echo;
  forbid(options.terms.has_value() != options.samples.has_value(), "give both --terms and --samples, or neither");
  forbid(options.terms && (options.tolerance || arguments.has_max_seconds),
         "--terms and --samples make one run, and cannot be combined with --tolerance or --max-seconds");
  run.is_ladder = true;
  complete(run);
  forbid(run.options.communicator.size() > 1,
         "an echo runs on one rank; to use more machines, give each a call with a --seed of its own");
  options.memory_budget = run.options.memory_budget;
  std::optional<Backend> backend;
  const Inputs inputs = load_inputs(run, backend);
  if (!run.json) {
    print(circuit_heading(inputs) +
          observable_heading(inputs.settings, "", inputs.observables[0].size(), "", backend->description()));
  }

  const EchoResult result = find_echo(*backend, inputs, options);
  const std::string notes = echo_notes(result, options);
  if (run.json) {
    if (!notes.empty()) std::cerr << "coset: " << notes;
    return print_echo_json(result, options);
  }
  print_echo_table(result);
  print(notes);
}

/// Those of the shared flags that say how to read the circuit and the observable.
Flags echo_input_flags(RunArguments& to) {
  constexpr std::array<std::string_view, 5> taken = {"--observable", "--qubit-order", "--spin-order", "--set",
                                                     "--u-phase"};
  Flags flags = input_flags(to);
  std::erase_if(flags, [&](const Flag& flag) { return std::ranges::count(taken, flag.name) == 0; });
  Flag& observable = *std::ranges::find(flags, "--observable", &Flag::name);
  observable.help = "A string like 'Z0 Z3', a sum of those, or a file with one";
  observable.count = Flag::Count::once;
  return flags;
}

Flags sampling_flags(EchoArguments& to) {
  constexpr std::uint64_t most = 1'000'000'000'000'000;
  return {
      {"--tolerance", "T", "End once the uncertainty is at most T",
       [&](const FlagValue& value) { to.echo.tolerance = value.magnitude(); }},
      {"--max-seconds", "S", fmt::format("End within S seconds (default {})", EchoOptions().max_seconds),
       [&](const FlagValue& value) {
         to.echo.max_seconds = value.magnitude();
         to.has_max_seconds = true;
       }},
      {"--max-memory", "SIZE", "Take no sample that needs more than SIZE, such as 8G",
       [&](const FlagValue& value) { to.run.options.memory_budget = parse_size(value.flag, value.text); }},
      {"--terms", "N", "Make just one run, whose samples are split at N terms (default: raise that limit in turn)",
       [&](const FlagValue& value) { to.echo.terms = value.count(1, most); }},
      {"--samples", "N", "The number of samples of that run",
       [&](const FlagValue& value) { to.echo.samples = value.count(1, most); }},
      {"--seed", "N", "Take other samples (default 0)",
       [&](const FlagValue& value) { to.echo.seed = value.count(0, std::numeric_limits<std::uint64_t>::max()); }},
  };
}

}  // namespace

Subcommand echo_command() {
  const auto arguments = std::make_shared<EchoArguments>();
  RunArguments& to = arguments->run;
  return {
      "echo",
      "Find the operator Loschmidt echo of a circuit that is U, a kick, and U undone",
      {{circuit_argument(to)}, echo_input_flags(to), sampling_flags(*arguments), backend_flags(to), {json_flag(to)}},
      [arguments] { run_echo_command(*arguments); },
      "The echo of an observable O under a circuit C is tr(O C^H O C) / 2^n. For one Pauli string, that is its own "
      "coefficient after the circuit."};
}

}  // namespace coset::drivers

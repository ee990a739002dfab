#include "arguments.hpp"

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/wording.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "backend.hpp"

namespace coset::command {
namespace {

using detail::in_quotes;

constexpr std::uint64_t max_count = 1'000'000'000;
constexpr std::uint64_t max_threads = 4096;
constexpr const char* budget_variable = "COSET_MEMORY_BUDGET";

[[noreturn]] void refuse(const std::string& flag, const std::string& wanted, const std::string& given) {
  throw UsageError(flag + " must be " + wanted + ", not " + in_quotes(given));
}

// Values are converted here and not by CLI11, which reads "010" as 8 and takes "nan" for a number.

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least, std::uint64_t most) {
  const std::optional<std::uint64_t> count = detail::parse_whole_number(text);
  if (!count || *count < least || *count > most) {
    refuse(flag, "a whole number from " + std::to_string(least) + " to " + std::to_string(most), text);
  }
  return *count;
}

double parse_cutoff(const std::string& text) {
  const std::optional<double> cutoff = detail::parse_decimal(text);
  if (!cutoff) refuse("--cutoff", "a finite number that is not negative, such as 1e-6", text);
  return *cutoff;
}

std::string parse_state(const std::string& text) {
  if (text.empty() || text.find_first_not_of("01") != std::string::npos) {
    refuse("--state", "a 0 or 1 for each qubit, qubit 0 first", text);
  }
  return text;
}

std::string built_backend_list() {
  std::string list;
  for (const std::string& name : built_backends()) list += (list.empty() ? "" : ", ") + name;
  return list;
}

std::string parse_backend(std::string name) {
  std::ranges::transform(name, name.begin(), detail::to_lower);
  if (name != "serial" && name != "openmp" && name != "cuda") refuse("--backend", "serial, openmp or cuda", name);
  if (std::ranges::count(built_backends(), name) == 0) {
    throw UsageError("the back end " + in_quotes(name) + " was not built; this build has " + built_backend_list());
  }
  return name;
}

/// A number, then perhaps K, M, G or T for a power of 1024, then perhaps B or iB.
std::uint64_t parse_budget(const std::string& text) {
  const std::size_t digits = detail::decimal_length(text);
  double bytes = detail::parse_decimal(text.substr(0, digits)).value_or(0);
  std::string unit = text.substr(digits);
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(), detail::to_lower);
  if (const std::size_t power = std::string_view("kmgt").find(unit[0]); power != std::string_view::npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if ((!unit.empty() && unit != "b") || bytes < 1 || bytes >= 0x1p63) {
    refuse(budget_variable, "a size such as 200M or 8G", text);
  }
  return static_cast<std::uint64_t>(bytes);
}

void declare_run(CLI::App& run, RunArguments& arguments) {
  const auto option = [&run](const std::string& flag, const std::string& value, const std::string& help,
                             const std::function<void(const std::string&)>& take) {
    run.add_option_function<std::string>(flag, take, help)->type_name(value);
  };
  PropagateOptions& options = arguments.options;

  run.add_option("CIRCUIT", arguments.circuit, "An OpenQASM 2 file")->type_name("")->required();
  run.add_option("--observable", arguments.observable, "A sum like '0.5 X0 Y3 - 2 Z1', or a file with one term a line")
      ->type_name("TEXT_OR_FILE")
      ->required();
  option("--repeat", "N", "Apply the circuit N times, and report after each (default 1)",
         [&](const std::string& text) { options.repeat = parse_count("--repeat", text, 1, max_count); });
  option("--cutoff", "E", "After each gate, drop terms with |coefficient| <= E (default 1e-12)",
         [&](const std::string& text) { options.cutoff = parse_cutoff(text); });
  option("--max-weight", "W", "After each gate, drop terms on more than W qubits (default: no limit)",
         [&](const std::string& text) { options.max_weight = parse_count("--max-weight", text, 0, max_count); });
  option("--state", "BITS", "The basis state to start from, qubit 0 first (default: all 0)",
         [&](const std::string& text) { options.state = parse_state(text); });
  option("--backend", "NAME", "serial, openmp or cuda (default: the fastest built, " + arguments.backend + ")",
         [&](const std::string& text) { arguments.backend = parse_backend(text); });
  option("--threads", "N", "Threads of the openmp back end (default: OMP_NUM_THREADS, or all cores)",
         [&](const std::string& text) {
           arguments.threads = static_cast<int>(parse_count("--threads", text, 1, max_threads));
         });
  option("--output", "FILE.h5", "Write the final sum, the history and the settings as HDF5",
         [&](const std::string& text) {
           if (text.empty()) refuse("--output", "the name of a file", text);
           arguments.output = text;
         });
  run.add_flag("--json", arguments.json, "Print one JSON object in place of the table");
  run.footer(std::string("A run takes at most 80% of the free memory, or the size in ") + budget_variable +
             ", such as 8G.");
}

/// CLI11 would report a mistyped word as a missing one.
void refuse_unknown_words(const CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return;
  const std::string word = in_quotes(unknown.front());
  if (unknown.front().starts_with('-')) throw UsageError("unknown flag " + word);
  if (app.get_subcommands().empty()) throw UsageError("unknown command " + word + "; the command is 'run'");
  throw UsageError("unexpected argument " + word + "; an observable or a path with spaces needs quotes around it");
}

}  // namespace

std::optional<RunArguments> parse_arguments(int argc, const char* const* argv) {
  RunArguments arguments;
  arguments.backend = built_backends().at(0);

  CLI::App app("Coset simulates quantum circuits by Pauli propagation.", "coset");
  app.set_version_flag("--version", "coset " COSET_VERSION " (back ends: " + built_backend_list() + ")");
  app.require_subcommand(1);
  declare_run(*app.add_subcommand("run", "Compute the expectation value of an observable after a circuit"), arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    throw UsageError(app.get_subcommands().empty() ? "a command is needed, as in: coset run CIRCUIT --observable Z0"
                                                   : error.what());
  }

  if (const char* budget = std::getenv(budget_variable); budget != nullptr && *budget != '\0') {
    arguments.options.memory_budget = parse_budget(budget);
  }
  return arguments;
}

}  // namespace coset::command

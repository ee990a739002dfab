// The `coset` command. docs/command.md is its manual.
#include <coset/core/wording.hpp>
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/input_error.hpp>
#include <coset/simulation/comm/ranks.hpp>
#include <coset/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "common/backend.hpp"
#include "job.hpp"
#include "subcommand.hpp"

namespace coset::drivers {
namespace {

using detail::in_quotes;
using detail::joined;

/// CLI11 takes a sum like "-Z0" for a flag, so such words get this character in front while it reads them.
constexpr char escape_mark = '\x1F';

std::string escaped(const std::string& word) {
  constexpr std::string_view sum_starts = "IXYZixyz. ";
  const bool is_sum = word.size() > 2 && word[0] == '-' && sum_starts.find(word[1]) != std::string_view::npos;
  return is_sum ? escape_mark + word : word;
}

std::string unescaped(std::string text) {
  std::erase(text, escape_mark);
  return text;
}

void declare(CLI::App& app, const Flag& flag) {
  if (flag.name.starts_with('-') && flag.value_name.empty()) {
    app.add_flag_callback(flag.name, [&flag] { flag.take({flag.name, ""}); }, flag.help);
    return;
  }
  const auto take_each = [&flag](const CLI::results_t& values) {
    for (const std::string& value : values) flag.take({flag.name, unescaped(value)});
    return true;
  };
  CLI::Option& option = *app.add_option(flag.name, take_each, flag.help);
  option.type_name(flag.value_name)
      ->required(flag.count == Flag::Count::once || flag.count == Flag::Count::at_least_once);
  if (flag.count != Flag::Count::at_least_once && flag.count != Flag::Count::any) return;
  option.take_all();
  if (option.get_positional()) option.expected(1, -1)->allow_extra_args();
}

/// CLI11 would report a mistyped word as a missing one.
void refuse_unknown_words(const CLI::App& app, const std::vector<Subcommand>& subcommands) {
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return;
  const std::string word = in_quotes(unescaped(unknown.front()));
  if (word[1] == '-') throw UsageError("unknown flag " + word);
  if (!app.get_subcommands().empty()) {
    throw UsageError("unexpected argument " + word + "; an observable or a path with spaces needs quotes around it");
  }
  std::vector<std::string> names(subcommands.size());
  std::ranges::transform(subcommands, names.begin(), &Subcommand::name);
  throw UsageError("unknown command " + word + "; the commands are " + joined(names));
}

/// Hands the values on the command line to the flags of the subcommand that it names, and returns that one.
/// Returns null if it was asked for help or the version, and has printed that. Throws UsageError.
const Subcommand* parse_arguments(const std::vector<Subcommand>& subcommands, int argc, const char* const* argv) {
  CLI::App app("Coset simulates quantum circuits by Pauli propagation.", "coset");
  app.set_version_flag("--version", "coset " COSET_VERSION " (back ends: " + joined(built_backends()) + ")");
  app.require_subcommand(1);
  for (const Subcommand& subcommand : subcommands) {
    CLI::App& part = *app.add_subcommand(subcommand.name, subcommand.summary);
    for (const Flags& flags : subcommand.flags) {
      for (const Flag& flag : flags) declare(part, flag);
    }
    part.footer(subcommand.footer);
  }
  std::vector<std::string> last_word_first;
  for (int word = argc - 1; word > 0; --word) last_word_first.push_back(escaped(argv[word]));
  try {
    app.parse(last_word_first);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app, subcommands);
    throw UsageError(app.get_subcommands().empty() ? "a command is needed, as in: coset run CIRCUIT --observable Z0"
                                                   : error.what());
  }
  return &*std::ranges::find(subcommands, app.get_subcommands().at(0)->get_name(), &Subcommand::name);
}

std::string help_line(const std::vector<Subcommand>& subcommands, const std::string& word) {
  return std::ranges::count(subcommands, word, &Subcommand::name) == 0 ? "coset --help" : "coset " + word + " --help";
}

ExitStatus execute(int argc, const char* const* argv) {
  const std::vector<Subcommand> subcommands = {
      run_command(),   evolve_command(),  converge_command(), echo_command(),
      sweep_command(), inspect_command(), sum_command(),      groups_command(),
  };
  try {
    detail::Ranks::of(launched_ranks()).together([&] {
      const Subcommand* const chosen = parse_arguments(subcommands, argc, argv);
      if (chosen == nullptr) return;
      static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a write past a size limit then fails, and is cleaned up
      chosen->execute();
    });
    if (std::cout.flush()) return ExitStatus::success;
    std::cerr << "coset: cannot write to the standard output\n";
  } catch (const UsageError& error) {
    std::cerr << "coset: " << detail::printable(error.what()) << "\nSee '"
              << help_line(subcommands, argc > 1 ? argv[1] : "") << "'.\n";
    return ExitStatus::usage;
  } catch (const StoppedAtBudget& error) {
    std::cerr << "coset: " << detail::printable(error.what()) << '\n';
    return ExitStatus::memory_budget;
  } catch (const RunInterrupted& error) {
    std::cerr << "coset: " << detail::printable(error.what()) << "\nRun it again with --resume to go on.\n";
    return ExitStatus::interrupted;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';  // starts with its place, where editors look for it
  } catch (const std::bad_alloc&) {
    std::cerr << "coset: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "coset: " << detail::printable(error.what()) << '\n';
  }
  return ExitStatus::failure;
}

}  // namespace
}  // namespace coset::drivers

int main(int argc, char** argv) {
  const int status =
      coset::drivers::run_as_launched([&] { return static_cast<int>(coset::drivers::execute(argc, argv)); });
  coset::drivers::raise_deferred_signal();
  return status;
}

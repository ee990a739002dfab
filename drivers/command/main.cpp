// The `coset` command. docs/command.md is its manual.
#include <coset/core/wording.hpp>
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/input_error.hpp>
#include <coset/simulation/comm/ranks.hpp>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <exception>
#include <iostream>
#include <new>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "converge.hpp"
#include "groups.hpp"
#include "inspect.hpp"
#include "launch.hpp"
#include "notes.hpp"
#include "run.hpp"
#include "sum.hpp"

namespace coset::command {
namespace {

std::string help_line(const std::vector<Subcommand>& subcommands, const std::string& word) {
  return std::ranges::count(subcommands, word, &Subcommand::name) == 0 ? "coset --help" : "coset " + word + " --help";
}

ExitStatus execute(int argc, const char* const* argv) {
  const std::vector<Subcommand> subcommands = {
      run_command(), evolve_command(), converge_command(), inspect_command(), sum_command(), groups_command(),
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
}  // namespace coset::command

int main(int argc, char** argv) {
  return coset::command::run_as_launched([&] { return static_cast<int>(coset::command::execute(argc, argv)); });
}

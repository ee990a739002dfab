// The `coset` command. docs/command.md is its manual.
#include <coset/io/input_error.hpp>

#include <csignal>
#include <cstdint>
#include <exception>
#include <iostream>
#include <new>
#include <optional>

#include "arguments.hpp"
#include "run.hpp"

namespace coset::command {
namespace {

enum class ExitStatus : std::uint8_t { success = 0, failure = 1, usage = 2, memory_budget = 3 };

ExitStatus execute(int argc, const char* const* argv) {
  try {
    if (const std::optional<RunArguments> arguments = parse_arguments(argc, argv)) {
      // A write past a size limit then fails, and is cleaned up. A closed pipe does not cost the result file.
      static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
      if (arguments->output) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
      run(*arguments);
    }
    if (std::cout.flush()) return ExitStatus::success;
    std::cerr << "coset: cannot write to the standard output\n";
  } catch (const UsageError& error) {
    std::cerr << "coset: " << error.what() << "\nSee 'coset run --help'.\n";
    return ExitStatus::usage;
  } catch (const StoppedAtBudget& error) {
    std::cerr << "coset: " << error.what() << '\n';
    return ExitStatus::memory_budget;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';  // starts with its place, where editors look for it
  } catch (const std::bad_alloc&) {
    std::cerr << "coset: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "coset: " << error.what() << '\n';
  }
  return ExitStatus::failure;
}

}  // namespace
}  // namespace coset::command

int main(int argc, char** argv) { return static_cast<int>(coset::command::execute(argc, argv)); }

// How a subcommand describes itself. Only arguments.cpp knows the library that reads the command line.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace coset::command {

enum class ExitStatus : std::uint8_t { success = 0, failure = 1, usage = 2, memory_budget = 3, interrupted = 4 };

/// A flag or an environment variable is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Flag {
  enum class Count : std::uint8_t { at_most_once, once, at_least_once, any };

  std::string name;   ///< such as "--cutoff", or "CIRCUIT" for a positional argument
  std::string value;  ///< what the help calls its value; empty for a switch and for a positional argument
  std::string help;
  std::function<void(const std::string&)> take;  ///< called with each value, and with "" for a switch
  Count count = Count::at_most_once;
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::function<void()> execute;  ///< called once the flags have taken their values
  std::string footer = {};        ///< of the help
};

}  // namespace coset::command

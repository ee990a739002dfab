// How a subcommand describes itself and reads the values of its flags. Only main.cpp knows CLI11.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/environment.hpp"

namespace coset::drivers {

enum class ExitStatus : std::uint8_t { success = 0, failure = 1, usage = 2, memory_budget = 3, interrupted = 4 };

/// The run stopped at the memory budget. The message says what to try.
class StoppedAtBudget : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The text that a flag was given. It is converted here and not by CLI11, which reads "010" as 8 and takes "nan" for a
/// number. Each conversion throws a UsageError that names the flag.
struct FlagValue {
  std::string flag;
  std::string text;

  std::uint64_t count(std::uint64_t least, std::uint64_t most = 1'000'000'000) const;
  double number() const;     ///< any finite one
  double magnitude() const;  ///< a finite number that is not negative
  std::string path() const;  ///< any text but an empty one
  std::string choice(const std::vector<std::string>& choices) const;

  /// Throws "FLAG must be WANTED, not 'TEXT'".
  [[noreturn]] void refuse(const std::string& wanted) const;
};

struct Flag {
  enum class Count : std::uint8_t { at_most_once, once, at_least_once, any };

  std::string name;        ///< such as "--cutoff", or "CIRCUIT" for a positional argument
  std::string value_name;  ///< what the help calls its value; empty for a switch and for a positional argument
  std::string help;
  std::function<void(const FlagValue&)> take;  ///< called with each value, and with an empty text for a switch
  Count count = Count::at_most_once;
};

using Flags = std::vector<Flag>;

struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Flags> flags;       ///< in the order of the help
  std::function<void()> execute;  ///< called once the flags have taken their values
  std::string footer = {};        ///< the last paragraph of the help
};

Subcommand run_command();
Subcommand evolve_command();
Subcommand converge_command();
Subcommand echo_command();
Subcommand sweep_command();
Subcommand inspect_command();
Subcommand sum_command();
Subcommand groups_command();

}  // namespace coset::drivers

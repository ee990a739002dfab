#pragma once

#include <coset/simulation/propagate.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace coset::command {

/// A flag or an environment variable is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct RunArguments {
  std::string circuit;
  std::string observable;  ///< a sum, or the path of one
  PropagateOptions options;
  std::string backend;
  int threads = 0;  ///< 0 leaves the choice to OpenMP
  std::optional<std::string> output;
  bool json = false;
};

/// Reads the command line and the environment, and checks all that can be checked without a file.
/// Returns nothing if it was asked for help or the version, and has printed that. Throws UsageError.
std::optional<RunArguments> parse_arguments(int argc, const char* const* argv);

}  // namespace coset::command

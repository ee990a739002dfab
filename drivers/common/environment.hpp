// What the command and the Python package read from environment variables: a memory budget, and an MPI launcher's
// tasks.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace coset::drivers {

/// A flag, a keyword or an environment variable is wrong.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Reads a number of bytes: a number, then perhaps K, M, G or T for a power of 1024, then perhaps B or iB. Throws a
/// UsageError that calls the text `name`.
std::uint64_t parse_size(const std::string& name, const std::string& text);

/// Gives options that have no memory budget the one in COSET_MEMORY_BUDGET, if that is set. Throws UsageError.
void add_default_budget(PropagateOptions& options);

/// The number in the first of these variables that is set, or else -1.
long first_set(std::initializer_list<const char*> variables);

/// What a launcher such as mpirun or srun has told this process. With COSET_MPI=0, the process counts as alone.
struct Launch {
  Launch();

  long tasks = 1;              ///< at least this many were started, so MPI should see as many ranks
  bool may_have_more = false;  ///< whether this is the first task of a launcher that does not tell their number
};

}  // namespace coset::drivers

#include "environment.hpp"

#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>

namespace coset::drivers {

std::uint64_t parse_size(const std::string& name, const std::string& text) {
  const std::size_t digits = detail::decimal_length(text);
  double bytes = detail::parse_decimal(text.substr(0, digits)).value_or(0);
  std::string unit = detail::in_lower_case(text.substr(digits));
  std::erase(unit, ' ');
  if (const std::size_t power = std::string_view("kmgt").find(unit[0]); power != std::string_view::npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if ((!unit.empty() && unit != "b") || bytes < 1 || bytes >= 0x1p63) {
    throw UsageError(name + " must be a size such as 200M or 8G, not " + detail::in_quotes(text));
  }
  return static_cast<std::uint64_t>(bytes);
}

void add_default_budget(PropagateOptions& options) {
  const char* const size = std::getenv("COSET_MEMORY_BUDGET");
  if (options.memory_budget || size == nullptr || *size == '\0') return;
  options.memory_budget = parse_size("COSET_MEMORY_BUDGET", size);
}

long first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return std::strtol(value, nullptr, 10);
  }
  return -1;
}

Launch::Launch() {
  if (first_set({"COSET_MPI"}) == 0) return;
  // SLURM_NTASKS does not count: a batch script has it too, and what that starts without srun is alone.
  const long size = first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "FLUX_JOB_SIZE",
                               "JSM_NAMESPACE_SIZE", "SLURM_STEP_NUM_TASKS"});
  const long rank =
      first_set({"PMIX_RANK", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE", "FLUX_TASK_RANK", "JSM_NAMESPACE_RANK"});
  tasks = std::max(1L, size < 0 ? rank + 1 : size);
  may_have_more = size < 0 && rank == 0;
}

}  // namespace coset::drivers

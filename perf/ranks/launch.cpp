#include "launch.hpp"

#include <cstdio>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "step_line.hpp"

namespace coset::perf {

std::vector<StepReport> run_launched(const Launch& launch) {
  std::error_code has_no_proc;
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", has_no_proc);
  program = has_no_proc ? COSET_PERF_RANKS : program.replace_filename("coset-perf-ranks");
  std::ostringstream command;
  // Open MPI would refuse more ranks than cores, and bind all threads of a lone rank to one core.
  command << "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
          << "OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none " COSET_MPIEXEC " "
          << launch.ranks << " '" << program.string() << "' " << launch.case_name << ' ' << to_string(launch.backend)
          << ' ' << launch.threads << ' ' << static_cast<int>(launch.way) << ' ' << launch.premerge;

  std::string printed;
  FILE* const pipe = ::popen(command.str().c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell");
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe)) printed += static_cast<char>(letter);
  const bool succeeded = ::pclose(pipe) == 0;

  std::vector<StepReport> steps;
  std::istringstream lines(printed);
  for (StepReport step; for_each_field(step, [&](auto& field) { lines >> field; }), lines;) steps.push_back(step);
  if (!succeeded || steps.empty()) throw std::runtime_error("this failed: " + command.str());
  return steps;
}

}  // namespace coset::perf

#include <coset/core/free_memory.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace coset::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) { return limit - std::min(limit, used); }

std::vector<std::string> read_lines(const fs::path& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

/// The number that follows `name` at the start of a line, or with no name the one that begins the lines.
std::optional<std::uint64_t> find_number(const std::vector<std::string>& lines, const std::string& name) {
  for (const std::string& line : lines) {
    std::uint64_t number = 0;
    if (line.starts_with(name) && std::istringstream(line.substr(name.size())) >> number) return number;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> read_number(const fs::path& path, const std::string& name = "") {
  return find_number(read_lines(path), name);
}

std::uint64_t left_in_system(const fs::path& root) {
  if (const auto kibibytes = read_number(root / "proc/meminfo", "MemAvailable:")) return *kibibytes * 1024;
  // Other systems have no such figure. Take it that the rest of the machine needs a quarter.
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)) / 4 *
         3;
}

struct CgroupFiles {
  const char* mount;
  std::vector<const char*> limits;
  const char* usage;
  std::vector<const char*> caches;        // the lines of memory.stat that the kernel gives back when memory is short
  const char* inherited_limit = nullptr;  // another of its lines
};

/// The least that `group` and its ancestors leave. In a container only the topmost may be visible.
std::uint64_t left_in_cgroup(const fs::path& root, const CgroupFiles& files, fs::path group) {
  std::uint64_t least = unlimited;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    std::uint64_t limit = unlimited;
    // The topmost group of version 1 also tells of the ancestors that cannot be seen.
    if (group.empty() && files.inherited_limit != nullptr)
      limit = read_number(folder / "memory.stat", files.inherited_limit).value_or(unlimited);
    for (const char* file : files.limits) limit = std::min(limit, read_number(folder / file).value_or(unlimited));
    // Version 1 writes "no limit" as a number near 2^63.
    if (limit < unlimited / 4) {
      const std::vector<std::string> statistics = read_lines(folder / "memory.stat");
      std::uint64_t used = read_number(folder / files.usage).value_or(0);
      for (const char* line : files.caches) used = left_of(used, find_number(statistics, line).value_or(0));
      least = std::min(least, left_of(limit, used));
    }
    if (group.empty()) return least;
  }
}

std::uint64_t left_in_cgroups(const fs::path& root) {
  // The lists of file pages leave out tmpfs and shared memory, which `cache` and `file` count, but which must stay.
  const CgroupFiles version1{"sys/fs/cgroup/memory",
                             {"memory.limit_in_bytes"},
                             "memory.usage_in_bytes",
                             {"total_inactive_file ", "total_active_file "},
                             "hierarchical_memory_limit "};
  const CgroupFiles version2{"sys/fs/cgroup",
                             {"memory.max", "memory.high"},
                             "memory.current",
                             {"inactive_file ", "active_file ", "slab_reclaimable "}};
  std::uint64_t least = unlimited;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, group);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const CgroupFiles& files = controllers.empty() ? version2 : version1;
    least = std::min(least, left_in_cgroup(root, files, fs::path(group).relative_path()));
  }
  return least;
}

/// The bytes in one of Slurm's variables: a number of MiB, or of the unit that follows it. Gives 0 if it is not set.
std::uint64_t slurm_bytes(const char* variable) {
  const char* const text = std::getenv(variable);
  if (text == nullptr) return 0;
  char* unit = nullptr;
  const std::uint64_t number = std::strtoull(text, &unit, 10);
  const std::size_t power = std::string_view("KMGTkmgt").find(*unit);
  return number << (power == std::string_view::npos ? 20 : 10 * (1 + power % 4));
}

std::uint64_t slurm_count(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? 1 : std::strtoull(text, nullptr, 10);
}

/// Slurm may enforce a job's memory with no cgroup, by watching resident sizes. A request of 0 means all of the node's.
std::uint64_t left_in_slurm_job(const fs::path& root) {
  for (const std::uint64_t limit :
       {slurm_bytes("SLURM_MEM_PER_NODE"), slurm_bytes("SLURM_MEM_PER_GPU") * slurm_count("SLURM_GPUS_ON_NODE"),
        slurm_bytes("SLURM_MEM_PER_CPU") * slurm_count("SLURM_CPUS_ON_NODE")}) {
    if (limit > 0) return left_of(limit, process_bytes("VmRSS", root).value_or(0));
  }
  return unlimited;
}

std::uint64_t left_in_address_space(const fs::path& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return left_of(limit.rlim_cur, process_bytes("VmSize", root).value_or(0));
}

}  // namespace

std::uint64_t free_host_bytes(const fs::path& root) {
  return std::min({left_in_system(root), left_in_cgroups(root), left_in_slurm_job(root), left_in_address_space(root)});
}

std::optional<std::uint64_t> process_bytes(const std::string& field, const fs::path& root) {
  const std::optional<std::uint64_t> kibibytes = read_number(root / "proc/self/status", field + ':');
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

GrowthLimit::GrowthLimit(std::uint64_t bytes) {
  getrlimit(RLIMIT_DATA, &before_);
  const std::optional<std::uint64_t> held = process_bytes("VmData");
  if (!held) return;
  const rlimit lowered{std::min<std::uint64_t>(before_.rlim_cur, *held + bytes), before_.rlim_max};
  setrlimit(RLIMIT_DATA, &lowered);
}

GrowthLimit::~GrowthLimit() { setrlimit(RLIMIT_DATA, &before_); }

}  // namespace coset::detail

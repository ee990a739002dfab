#include <coset/core/free_memory.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

namespace coset::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) { return limit - std::min(limit, used); }

/// The number that follows `name` at the start of a line, or with no name the one that begins the file.
std::optional<std::uint64_t> read_number(const fs::path& path, const std::string& name = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::uint64_t number = 0;
    if (line.starts_with(name) && std::istringstream(line.substr(name.size())) >> number) return number;
  }
  return std::nullopt;
}

std::uint64_t left_in_system(const fs::path& root) {
  if (const auto kibibytes = read_number(root / "proc/meminfo", "MemAvailable:")) return *kibibytes * 1024;
  // Other systems have no such figure. Take it that the rest of the machine needs a quarter.
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)) / 4 *
         3;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;  // a line of memory.stat
};

/// The least that `group` and its ancestors leave. In a container only the topmost may be visible.
std::uint64_t left_in_cgroup(const fs::path& root, const CgroupFiles& files, fs::path group) {
  std::uint64_t least = unlimited;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    if (const auto limit = read_number(folder / files.limit)) {
      const std::uint64_t used = left_of(read_number(folder / files.usage).value_or(0),
                                         read_number(folder / "memory.stat", files.reclaimable).value_or(0));
      least = std::min(least, left_of(*limit, used));
    }
    if (group.empty()) return least;
  }
}

std::uint64_t left_in_cgroups(const fs::path& root) {
  constexpr CgroupFiles version1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                 "total_inactive_file "};
  constexpr CgroupFiles version2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "};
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

std::uint64_t left_in_address_space(const fs::path& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return left_of(limit.rlim_cur, read_number(root / "proc/self/status", "VmSize:").value_or(0) * 1024);
}

}  // namespace

std::uint64_t free_host_bytes(const fs::path& root) {
  return std::min({left_in_system(root), left_in_cgroups(root), left_in_address_space(root)});
}

}  // namespace coset::detail

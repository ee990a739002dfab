// How much host memory a process may take.
#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace coset::detail {

/// The bytes of host memory that this process can still take without swapping or being killed: the least of what the
/// system has available, and what is left by each enclosing cgroup (v1 or v2), by the request of a Slurm job, and by
/// the address-space limit. Page cache counts as free.
///
/// `root` is where /proc and /sys are found.
std::uint64_t free_host_bytes(const std::filesystem::path& root = "/");

/// A size from Linux's status of this process, such as "VmRSS".
std::optional<std::uint64_t> process_bytes(const std::string& field, const std::filesystem::path& root = "/");

/// The budget of a caller who sets none: 80% of what is free, on the host or on a device.
constexpr std::uint64_t default_budget(std::uint64_t free_bytes) { return free_bytes / 5 * 4; }

/// For as long as it lives, an allocation fails if the process would hold over `bytes` more than it does now. It acts
/// on all threads, so it is for programs, not for libraries.
class GrowthLimit {
 public:
  explicit GrowthLimit(std::uint64_t bytes);
  GrowthLimit(const GrowthLimit&) = delete;
  GrowthLimit& operator=(const GrowthLimit&) = delete;
  ~GrowthLimit();

 private:
  rlimit before_{};
};

}  // namespace coset::detail

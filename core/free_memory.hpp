#pragma once

#include <cstdint>
#include <filesystem>

namespace coset::detail {

/// The bytes of host memory that this process can still take without swapping or being killed: the least of what the
/// system has available, what each enclosing cgroup (v1 or v2) leaves, and what the address-space limit leaves.
///
/// `root` is where /proc and /sys are found.
std::uint64_t free_host_bytes(const std::filesystem::path& root = "/");

}  // namespace coset::detail

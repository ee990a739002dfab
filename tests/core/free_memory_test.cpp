// Each case lays out the files that Linux would show a process under some limit.
#include <doctest/doctest.h>

#include <coset/core/free_memory.hpp>
#include <io/scratch_folder.hpp>

#include <cstdlib>

namespace coset::test {
namespace {

struct Machine : ScratchFolder {
  Machine() {
    write("proc/meminfo", "MemTotal:  4000 kB\nMemFree:  10 kB\nMemAvailable:  1000 kB\n");
    for (const char* name : {"SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_MEM_PER_GPU"}) ::unsetenv(name);
  }

  std::uint64_t free_bytes() const { return detail::free_host_bytes(path()); }
};

TEST_CASE("without a limit, what the system has available is free") {
  const Machine machine;
  CHECK(machine.free_bytes() == 1'024'000);
  machine.write("proc/self/cgroup", "0::/job\n");
  machine.write("sys/fs/cgroup/job/memory.max", "max\n");
  machine.write("sys/fs/cgroup/job/memory.current", "5000\n");
  CHECK(machine.free_bytes() == 1'024'000);
}

TEST_CASE("the tightest of the enclosing cgroups counts, less its use, and plus the files that it can drop") {
  const Machine machine;
  machine.write("proc/self/cgroup", "0::/job/step\n");
  machine.write("sys/fs/cgroup/job/step/memory.max", "900000\n");
  machine.write("sys/fs/cgroup/job/step/memory.current", "1000\n");
  CHECK(machine.free_bytes() == 899'000);
  machine.write("sys/fs/cgroup/job/memory.max", "500000\n");
  machine.write("sys/fs/cgroup/job/memory.current", "300000\n");
  machine.write("sys/fs/cgroup/job/memory.stat",
                "anon 7\nfile 90000\nshmem 10000\ninactive_file 50000\nactive_file 30000\nslab_reclaimable 4000\n");
  CHECK(machine.free_bytes() == 284'000);
  machine.write("sys/fs/cgroup/job/memory.high", "max\n");
  CHECK(machine.free_bytes() == 284'000);
  machine.write("sys/fs/cgroup/job/memory.high", "400000\n");
  CHECK(machine.free_bytes() == 184'000);
  machine.write("sys/fs/cgroup/job/memory.max", "max\n");
  CHECK(machine.free_bytes() == 184'000);
}

TEST_CASE("a container sees its own cgroup at the root, whatever its path says") {
  const Machine machine;
  machine.write("proc/self/cgroup", "5:cpu,cpuacct:/elsewhere\n4:memory:/docker/abc\n");
  machine.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "400000\n");
  machine.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "100000\n");
  machine.write("sys/fs/cgroup/memory/memory.stat",
                "inactive_file 1\ntotal_inactive_file 20000\ntotal_active_file 5000\n");
  CHECK(machine.free_bytes() == 325'000);
  machine.write("sys/fs/cgroup/memory/memory.stat", "hierarchical_memory_limit 300000\n");
  CHECK(machine.free_bytes() == 200'000);
}

TEST_CASE("a Slurm job has what it asked for, less what the process holds") {
  const auto free_mebibytes = [](std::initializer_list<std::pair<const char*, const char*>> variables) {
    const Machine machine;
    machine.write("proc/meminfo", "MemAvailable:  10240000 kB\n");
    machine.write("proc/self/status", "VmRSS:\t 10240 kB\n");
    for (const auto& [name, value] : variables) ::setenv(name, value, 1);
    return machine.free_bytes() >> 20;
  };
  CHECK(free_mebibytes({{"SLURM_MEM_PER_NODE", "500"}}) == 490);
  CHECK(free_mebibytes({{"SLURM_MEM_PER_NODE", "2G"}}) == 2038);
  CHECK(free_mebibytes({{"SLURM_MEM_PER_NODE", "0"}}) == 10'000);
  CHECK(free_mebibytes({{"SLURM_MEM_PER_NODE", "64000"}}) == 10'000);
  CHECK(free_mebibytes({{"SLURM_MEM_PER_CPU", "100"}, {"SLURM_CPUS_ON_NODE", "8"}}) == 790);
  CHECK(free_mebibytes({{"SLURM_MEM_PER_GPU", "300"}, {"SLURM_GPUS_ON_NODE", "2"}}) == 590);
}

TEST_CASE("a cgroup that is over its limit leaves nothing") {
  const Machine machine;
  machine.write("proc/self/cgroup", "0::/\n");
  machine.write("sys/fs/cgroup/memory.max", "1000\n");
  machine.write("sys/fs/cgroup/memory.current", "2000\n");
  CHECK(machine.free_bytes() == 0);
}

}  // namespace
}  // namespace coset::test

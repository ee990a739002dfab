#include "launch.hpp"

#include <coset/simulation/distributed/ranks.hpp>
#include <coset/simulation/engine/run_traits.hpp>

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <streambuf>
#include <thread>

namespace coset::command {
namespace {

Communicator world;

class Discard final : public std::streambuf {
  int_type overflow(int_type letter) override { return traits_type::not_eof(letter); }
};

/// The first of some variables that is set, as a number, or else -1.
long first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return std::strtol(value, nullptr, 10);
  }
  return -1;
}

}  // namespace

// Starting MPI takes a good part of a second, and fails on some login nodes, so a lone process does without.
int run_as_launched(const std::function<int()>& body) {
  const long size = first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"});
  const long rank = first_set({"PMIX_RANK", "PMI_RANK", "PALS_RANKID"});
  const bool is_one_of_many = size > 1 || (size < 0 && rank >= 0 && detail::has_mpi());
  if (!is_one_of_many || first_set({"COSET_MPI"}) == 0) return body();
  if (!detail::has_mpi()) {
    if (rank <= 0) {
      std::cerr << "coset: was started as " << size << " ranks, but built without MPI. Build it with "
                << "-DCOSET_ENABLE_MPI=ON, or set COSET_MPI=0 for separate runs.\n";
    }
    return EXIT_FAILURE;
  }

  world = Communicator::from_fortran_handle(detail::start_mpi());
  if (world.rank() != 0) {
    static auto* const discard = new Discard;  // the streams are flushed after static objects are destroyed
    std::cout.rdbuf(discard);
    std::cerr.rdbuf(discard);
  }
  // A launcher may end all ranks once one has failed, so none leaves before the first has had its say.
  const auto status =
      static_cast<int>(detail::Ranks::of(world).gather(std::array{static_cast<std::uint64_t>(body())})[0]);
  world = {};
  detail::end_mpi();
  return status;
}

const Communicator& launched_ranks() { return world; }

int share_of_cores() {
  if (world.size() == 1) return 0;
  auto count = static_cast<int>(std::thread::hardware_concurrency());
  detail::Digest digest;
#ifdef __linux__
  if (cpu_set_t cores; ::sched_getaffinity(0, sizeof(cores), &cores) == 0) {
    for (int core = 0; core < CPU_SETSIZE; ++core) digest.add(CPU_ISSET(core, &cores) ? 1 : 0);
    count = CPU_COUNT(&cores);
  }
#endif
  const int sharing = detail::Ranks::of(world).count_sharing(digest.value());
  return sharing == 1 || first_set({"OMP_NUM_THREADS"}) > 0 ? 0 : std::max(1, count / sharing);
}

}  // namespace coset::command

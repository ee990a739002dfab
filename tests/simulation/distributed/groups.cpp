#include "groups.hpp"

#include <coset/simulation/mpi_communicator.hpp>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

// MPI calls this while a rank waits. On a machine with other work, the system's own gives away a whole time slice each
// time, and the tests wait some hundred thousand times. A short sleep gets the core back at once.
extern "C" int sched_yield() noexcept {
  const timespec pause{0, 10'000};
  return ::nanosleep(&pause, nullptr);
}

namespace coset::test {
namespace {

/// Asks Linux for exact sleeps and short time slices, with which a rank that wakes does not queue behind other work.
void ask_for_quick_wakes() {
  ::prctl(PR_SET_TIMERSLACK, 1);
  struct {
    std::uint32_t size = 48;
    std::uint32_t policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = ::getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_nanoseconds = 100'000;
    std::uint64_t unused[2] = {};
  } attributes;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

const Communicator& world() {
  static const Communicator all = [] {
    ask_for_quick_wakes();
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    static_cast<void>(std::atexit([] { MPI_Finalize(); }));
    return communicator_of(MPI_COMM_WORLD);
  }();
  return all;
}

const std::vector<Communicator>& groups() {
  static const std::vector<Communicator> all = [] {
    std::vector<Communicator> made{world()};
    for (const int size : {3, 2}) {
      MPI_Comm group = MPI_COMM_NULL;
      MPI_Comm_split(MPI_COMM_WORLD, world().rank() / size, 0, &group);
      made.push_back(communicator_of(group));
    }
    return made;
  }();
  return all;
}

std::string from_first_rank(std::string text) {
  text.resize(sum_over_world(world().rank() == 0 ? text.size() : 0));
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

std::uint64_t sum_over_world(std::uint64_t own) {
  world();
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

const std::vector<Engine>& rank_engines() {
  // Host threads would only take turns on the few cores that the ranks share.
  const auto pick = [](const detail::EngineOverrides& overrides) {
    const std::vector<Engine> engines = engines_with(overrides);
    return engines.back().name.starts_with("OpenMP") ? engines.front() : engines.back();
  };
  static const std::vector<Engine> engines{pick({}), pick({.portable = true}),
                                           pick({.room = 24, .chunk_bytes = 1 << 13}),
                                           pick({.portable = true, .room = 50, .chunk_bytes = 1 << 13})};
  return engines;
}

}  // namespace coset::test

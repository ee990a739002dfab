#include "job.hpp"

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/run/run_identity.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <streambuf>
#include <string>
#include <string_view>
#include <thread>

#include "subcommand.hpp"

namespace coset::drivers {
namespace {

Communicator world;

/// A stream buffer that throws its output away.
class Discard final : public std::streambuf {
  int_type overflow(int_type letter) override { return traits_type::not_eof(letter); }
};

/// The cores that a process may run on. Process 0 is this one.
struct Cores {
  explicit Cores([[maybe_unused]] pid_t process) {
#ifdef __linux__
    if (cpu_set_t cores; ::sched_getaffinity(process, sizeof(cores), &cores) == 0) {
      for (int core = 0; core < CPU_SETSIZE; ++core) digest.add(CPU_ISSET(core, &cores) ? 1 : 0);
      count = CPU_COUNT(&cores);
    }
#endif
  }

  int count = static_cast<int>(std::thread::hardware_concurrency());
  detail::Digest digest;
};

/// `cause` says why the tasks cannot share a run, and how they could.
int refuse_copies(long tasks, const std::string& cause) {
  std::cerr << "coset: was started as one of " + std::to_string(tasks) + " tasks, but " + cause +
                   ", or set COSET_MPI=0 for separate runs.\n";
  return EXIT_FAILURE;
}

static_assert(std::atomic<bool>::is_always_lock_free);
std::atomic<bool> is_asked_to_save = false;
std::atomic<bool> is_asked_to_stop = false;
std::atomic<bool> is_reading = false;
static_assert(std::atomic<int>::is_always_lock_free && std::atomic<std::time_t>::is_always_lock_free);
std::atomic<int> deferred_signal = 0;
std::atomic<std::time_t> deferred_at = 0;

void catch_signal(int signal, void (*handler)(int), bool only_once = false) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | (only_once ? SA_RESETHAND : 0));
  sigemptyset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

/// Programs such as `timeout` send one signal twice, so only one that comes seconds after the first ends the command.
void defer_signal(int signal) {
  const std::time_t now = std::time(nullptr);
  if (deferred_signal.exchange(signal) == 0) deferred_at = now;
  is_asked_to_stop = true;
  if (deferred_at == 0 || now - deferred_at < 2) return;
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void note_signal(int signal) {
  if (signal == SIGALRM) {
    constexpr std::string_view message =
        "coset: the run was interrupted while it read its files, and had nothing to save\n";
    if (is_reading && ::write(STDERR_FILENO, message.data(), message.size()) != 0)
      ::_exit(static_cast<int>(ExitStatus::interrupted));
    return;
  }
  (signal == SIGUSR1 ? is_asked_to_save : is_asked_to_stop) = true;
  if (is_asked_to_stop) ::alarm(1);
}

}  // namespace

// Starting MPI takes a good part of a second, and fails on some login nodes, so a lone process does without.
int run_as_launched(const std::function<int()>& body) {
  const Launch launch;
  if (launch.tasks == 1 && !(launch.may_have_more && detail::has_mpi())) return body();
  if (!detail::has_mpi()) return refuse_copies(launch.tasks, "built without MPI. Build it with -DCOSET_ENABLE_MPI=ON");

  world = Communicator::from_fortran_handle(detail::start_mpi());
  if (const int seen = world.size(); seen < launch.tasks) {
    world = {};
    detail::end_mpi();
    return refuse_copies(launch.tasks,
                         "its MPI sees only " + std::to_string(seen) +
                             ", so they would not share the run. Start it with the mpirun of the MPI that it "
                             "was built with, or with a plugin that this MPI knows (srun --mpi=list)");
  }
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
  const Cores cores(0);
  const int sharing = detail::Ranks::of(world).count_sharing(cores.digest.value());
  return sharing == 1 || first_set({"OMP_NUM_THREADS"}) > 0 ? 0 : std::max(1, cores.count / sharing);
}

// The binding is not undone, since one that a site or a configuration file has chosen looks just like the default.
void note_idle_cores(int threads) {
  const long ranks_here = first_set({"OMPI_COMM_WORLD_LOCAL_SIZE"});
  const bool is_chosen = first_set({"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_set",
                                    "OMPI_MCA_hwloc_base_cpu_list", "OMPI_MCA_orte_rankfile"}) >= 0;
  // More than two ranks get a socket each by default, and not a core.
  if (ranks_here < 1 || first_set({"OMPI_COMM_WORLD_SIZE"}) > 2 || is_chosen) return;
  const int own = Cores(0).count;
  const int all = Cores(::getppid()).count;
  const long wanted = threads > 0 ? threads : first_set({"OMP_NUM_THREADS"});
  if (own * ranks_here >= all || (wanted > 0 && wanted <= own)) return;
  std::cerr << "coset: mpirun has bound this process to " << own << " of " << all
            << " cores. To use them all, start it with 'mpirun --bind-to none'.\n";
}

CheckpointOptions catch_checkpoint_signals() {
  for (const int signal : {SIGALRM, SIGUSR1, SIGTERM, SIGINT}) catch_signal(signal, note_signal, signal == SIGINT);
  return {.save_now = &is_asked_to_save, .stop = &is_asked_to_stop};
}

DeferredSignals::DeferredSignals(PropagateOptions& options) {
  options.stop = &is_asked_to_stop;
  for (const int signal : {SIGTERM, SIGINT}) {
    // A shell has its background jobs ignore SIGINT, and that must stay so.
    if (struct sigaction present = {}; sigaction(signal, nullptr, &present) != 0 || present.sa_handler != SIG_DFL)
      continue;
    catch_signal(signal, defer_signal);
    caught_.push_back(signal);
  }
}

DeferredSignals::~DeferredSignals() {
  for (const int signal : caught_) static_cast<void>(std::signal(signal, SIG_DFL));
}

void raise_deferred_signal() {
  if (deferred_signal != 0) static_cast<void>(std::raise(deferred_signal));
}

WhileReading::WhileReading() {
  is_reading = true;
  if (is_asked_to_stop) ::alarm(1);
}

WhileReading::~WhileReading() { is_reading = false; }

}  // namespace coset::drivers

// Makes ranks that outnumber the cores wait well on Linux, even while the machine has other work.
#ifdef __linux__

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <ctime>

namespace {

/// Asks for exact sleeps and short time slices, with which a rank that wakes does not queue behind other work.
bool ask_for_quick_wakes() {
  struct {
    std::uint32_t size = 48;
    std::uint32_t policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = ::getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_nanoseconds = 100'000;
    std::uint64_t unused[2] = {};
  } attributes;
  return ::prctl(PR_SET_TIMERSLACK, 1) == 0 && ::syscall(SYS_sched_setattr, 0, &attributes, 0) == 0;
}

}  // namespace

// MPI calls this while a rank waits. The system's own can give away a whole time slice, and the tests wait some hundred
// thousand times. A short sleep gets the core back at once.
extern "C" int sched_yield() noexcept {
  [[maybe_unused]] static const bool is_quick = ask_for_quick_wakes();
  const timespec pause{0, 10'000};
  return ::nanosleep(&pause, nullptr);
}

#endif

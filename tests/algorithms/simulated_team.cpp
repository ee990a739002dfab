#include "simulated_team.hpp"

#include <ucontext.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace coset::test {
namespace {

constexpr std::size_t stack_bytes = std::size_t{64} << 10;

struct Scheduler {
  ucontext_t context{};
  std::vector<ucontext_t> threads;
  std::function<void()> start;
  int running = 0;
  int finished = 0;
};

Scheduler& scheduler() {
  static Scheduler instance;
  return instance;
}

void run_thread() {
  scheduler().start();
  ++scheduler().finished;
}

void prepare(ucontext_t& thread, std::byte* stack) {
  getcontext(&thread);
  thread.uc_stack.ss_sp = stack;
  thread.uc_stack.ss_size = stack_bytes;
  thread.uc_link = &scheduler().context;
  makecontext(&thread, run_thread, 0);
}

}  // namespace

void SimulatedTeam::run(int team_size, const std::function<void(const SimulatedTeam&)>& body) {
  Scheduler& state = scheduler();
  state.threads.resize(team_size);
  state.finished = 0;
  state.start = [&] { body(SimulatedTeam(state.running, team_size)); };
  const auto stacks = std::make_unique_for_overwrite<std::byte[]>(team_size * stack_bytes);
  for (int rank = 0; rank < team_size; ++rank) prepare(state.threads[rank], stacks.get() + rank * stack_bytes);

  std::vector<int> turns(team_size);
  std::iota(turns.begin(), turns.end(), 0);
  std::mt19937 random(team_size);
  while (state.finished == 0) {
    std::shuffle(turns.begin(), turns.end(), random);
    for (const int rank : turns) {
      state.running = rank;
      swapcontext(&state.context, &state.threads[rank]);
    }
  }
  state.start = nullptr;
  if (state.finished != team_size) throw std::logic_error("not every thread of the team reached a barrier");
}

void SimulatedTeam::team_barrier() const { swapcontext(&scheduler().threads[rank_], &scheduler().context); }

}  // namespace coset::test

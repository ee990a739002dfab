#include "checkpointing.hpp"

#include <csignal>

namespace coset::command {
namespace {

static_assert(std::atomic<bool>::is_always_lock_free);
std::atomic<bool> is_asked_to_save = false;
std::atomic<bool> is_asked_to_stop = false;

void note_signal(int signal) { (signal == SIGUSR1 ? is_asked_to_save : is_asked_to_stop) = true; }

}  // namespace

void catch_checkpoint_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action = {};
    action.sa_handler = note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigemptyset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

CheckpointOptions checkpoint_options(const RunArguments& arguments) {
  return {.every_seconds = arguments.checkpoint_every.value_or(CheckpointOptions{}.every_seconds),
          .resume = arguments.resume,
          .save_now = &is_asked_to_save,
          .stop = &is_asked_to_stop};
}

}  // namespace coset::command

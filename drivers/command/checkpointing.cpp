#include "checkpointing.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>

namespace coset::command {
namespace {

static_assert(std::atomic<bool>::is_always_lock_free);
std::atomic<bool> is_asked_to_save = false;
std::atomic<bool> is_asked_to_stop = false;
std::atomic<bool> is_reading = false;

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

void catch_checkpoint_signals() {
  for (const int signal : {SIGALRM, SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action = {};
    action.sa_handler = note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigemptyset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

WhileReading::WhileReading() {
  is_reading = true;
  if (is_asked_to_stop) ::alarm(1);
}

WhileReading::~WhileReading() { is_reading = false; }

CheckpointOptions checkpoint_options(const RunArguments& arguments) {
  return {.every_seconds = arguments.checkpoint_every.value_or(CheckpointOptions{}.every_seconds),
          .resume = arguments.resume,
          .save_now = &is_asked_to_save,
          .stop = &is_asked_to_stop};
}

}  // namespace coset::command

// --checkpoint, and the signals that go with it.
#pragma once

#include <coset/io/checkpoint_file.hpp>

#include "run_arguments.hpp"

namespace coset::command {

/// From now on, SIGUSR1 asks for a checkpoint, and SIGTERM and SIGINT for one and a stop. A second SIGINT ends the
/// program at once.
void catch_checkpoint_signals();

/// A reader cannot be asked to stop. So while one of these lives, such a signal ends the process after a second.
struct WhileReading {
  WhileReading();
  WhileReading(const WhileReading&) = delete;
  WhileReading& operator=(const WhileReading&) = delete;
  ~WhileReading();
};

/// The options that the flags and the signals give.
CheckpointOptions checkpoint_options(const RunArguments& arguments);

}  // namespace coset::command

// The command as a job on a cluster: its ranks under mpirun or srun, its cores, and the signals that ask for a
// checkpoint.
#pragma once

#include <coset/io/checkpoint_file.hpp>
#include <coset/simulation/communicator.hpp>

#include <functional>
#include <vector>

namespace coset::drivers {

/// Calls `body` and returns what it does. If a launcher has started this process among others, MPI runs meanwhile, and
/// what the ranks after the first write to std::cout and std::cerr is discarded. If MPI cannot join them all, this
/// fails with a message and does not call `body`.
int run_as_launched(const std::function<int()>& body);

/// The ranks of that launch, or else this process alone.
const Communicator& launched_ranks();

/// The threads that this rank should start, if other ranks may run on its cores. Otherwise 0. All ranks must call it.
int share_of_cores();

/// Says how to get more cores, if Open MPI's default binding keeps the run from some. `threads` is 0 unless it was
/// chosen.
void note_idle_cores(int threads);

/// From now on, SIGUSR1 asks for a checkpoint, and SIGTERM and SIGINT for one and a stop. A second SIGINT ends the
/// program at once. The options that are returned pass these requests on to a run.
CheckpointOptions catch_checkpoint_signals();

/// While one of these lives, SIGINT and SIGTERM stop a run with these options, so that the command can print the rows
/// that were waiting. `raise_deferred_signal` then ends the program as the signal would have. Another signal two
/// seconds later ends it at once.
class DeferredSignals {
 public:
  explicit DeferredSignals(PropagateOptions& options);
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

 private:
  std::vector<int> caught_;
};

/// Returns only if no signal was deferred.
void raise_deferred_signal();

/// A reader cannot be asked to stop. So while one of these lives, such a signal ends the process after a second.
struct WhileReading {
  WhileReading();
  WhileReading(const WhileReading&) = delete;
  WhileReading& operator=(const WhileReading&) = delete;
  ~WhileReading();
};

}  // namespace coset::drivers

// The command under mpirun or srun.
#pragma once

#include <coset/simulation/communicator.hpp>

#include <functional>

namespace coset::command {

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

}  // namespace coset::command

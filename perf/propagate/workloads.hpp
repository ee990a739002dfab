// The benchmark circuits.
#pragma once

#include <coset/simulation/circuit.hpp>

#include <string>
#include <vector>

namespace coset::perf {

/// exp(-i angle axis / 2).
struct Rotation {
  PauliString axis;
  double angle = 0;
};

/// One step of a circuit, written twice.
struct Step {
  Circuit circuit;                  ///< as a user's file would have it, with CX gates, ladders and definitions
  std::vector<Rotation> rotations;  ///< the same unitary, for a peer that knows only rotations
};

/// How far a workload is run.
struct Run {
  std::string observable;
  std::size_t repeat = 1;
  double cutoff = 0;
};

struct Workload {
  std::string name;
  Step (*step)();
  std::string state;
  Run quick;  ///< a second or so for the hash-table peer
  Run small;  ///< for a few cores
  Run large;  ///< for a GPU
};

std::vector<Workload> workloads();

}  // namespace coset::perf

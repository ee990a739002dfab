// One run of a case, by the program coset-perf-ranks under an MPI launcher.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <string>
#include <vector>

#include "backend.hpp"

namespace coset::perf {

struct Launch {
  std::string case_name;  ///< one of `cases()`, or "su4/" and a number of qubits
  Backend backend;
  int ranks = 1;
  int threads = 1;  ///< of each rank
  Exchange way = Exchange::automatic;
  bool premerge = true;
};

/// The report of each step. Throws std::runtime_error if the run fails.
std::vector<StepReport> run_launched(const Launch& launch);

}  // namespace coset::perf

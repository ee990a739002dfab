#pragma once

#include <string>
#include <vector>

#include "digest.hpp"

namespace coset::test {

struct CaseResult {
  std::string name;
  Digest digest;
};

struct BackendResults {
  std::string name;
  std::vector<CaseResult> cases;
};

/// Runs the same cases, in the same order, on each execution space that is built.
std::vector<BackendResults> run_on_every_backend();

/// As in "4.7.1".
std::string kokkos_version();

}  // namespace coset::test

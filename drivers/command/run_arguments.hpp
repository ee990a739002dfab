// The flags that `run`, `evolve` and `converge` share.
#pragma once

#include <coset/io/circuit_file.hpp>
#include <coset/io/pauli_sum_file.hpp>
#include <coset/simulation/propagate.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "subcommand.hpp"

namespace coset::command {

struct RunArguments {
  std::string source;                    ///< the path of the circuit; with `time`, a Hamiltonian or its path
  std::vector<std::string> observables;  ///< each a sum, the path of one, or a detector
  std::optional<std::string> state;      ///< labels, or the path of Bloch vectors
  std::optional<std::string> noise;
  std::optional<std::string> prepare;
  std::optional<std::string> overlap;  ///< a sum, or the path of one
  std::optional<QubitOrder> qubit_order;
  std::optional<QubitOrder> state_order;
  std::map<std::string, double, std::less<>> parameters;
  std::optional<UPhase> u_phase;
  PropagateOptions options;  ///< without `state` and `prepare`
  bool has_repeat = false;
  bool has_max_terms_interval = false;
  bool gradient = false;

  std::optional<double> time;
  std::optional<std::size_t> steps;
  std::optional<int> order;
  bool group_terms = false;

  std::string backend;
  int threads = 0;  ///< 0 leaves the choice to OpenMP
  std::optional<std::string> output;
  bool json = false;

  std::optional<std::string> checkpoint;
  std::optional<double> checkpoint_every;
  bool resume = false;
};

/// The flags of these names, in this order. They write to `arguments`.
std::vector<Flag> run_flags(RunArguments& arguments, const std::vector<std::string_view>& names);

/// Fills in the defaults that come from the build and the environment, and checks all that can be checked without a
/// file. Throws UsageError.
void complete(RunArguments& arguments);

/// The end of the help of a subcommand that propagates.
std::string budget_help();

}  // namespace coset::command

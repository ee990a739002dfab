// `converge`, for the command and the Python package: runs of growing work, and the best value that they support.
// docs/cutoff.md describes the method.
#pragma once

#include <coset/io/result_file.hpp>
#include <coset/simulation/propagate.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/backend.hpp"

namespace coset::drivers {

/// A value or a derivative, with how far it may be from the exact one. Overlaps have the same parts.
using Estimate = Overlap;

/// One run of a ladder.
struct Rung {
  struct Settings {
    double cutoff = 0;
    TruncationRule rule = TruncationRule::plain;
    double guide_factor = 1;
    std::optional<std::size_t> max_weight = {};
    std::optional<std::size_t> max_length = {};
    std::optional<std::size_t> max_support = {};
    std::size_t repeat = 1;  ///< for a Hamiltonian, the Trotter steps

    bool limits_strings() const { return max_weight || max_length || max_support; }
    friend bool operator==(const Settings&, const Settings&) = default;
  };

  Settings settings;
  /// The reports that the run gave. Their uncertainties reach as far as those of the ladder's best values do.
  std::vector<StepReport> steps;
  /// That of the last value, from the run before it that differs only in its cutoff.
  std::optional<double> change = {};
  double norm_kept = 1;

  /// The share of the squared norm that truncation has lost.
  double lost_norm() const { return 1 - (norm_kept * norm_kept); }

  /// The number of the step that the first report is for, counted from 1.
  std::size_t first_step() const { return settings.repeat + 1 - steps.size(); }
};

/// Why a ladder has ended.
enum class Ending : std::uint8_t {
  exact,      ///< the uncertainty is down to rounding
  tolerance,  ///< the uncertainty is within the tolerance
  time,       ///< no run that could help would end in time
  memory,     ///< no run that could help fits in the memory budget
  weight,     ///< the weight limit makes most of the error
  cutoffs,    ///< there are no more cutoffs
};

/// The word that results give as `ended_by`.
std::string ending_name(Ending ending);

/// One entry of a sparse matrix that takes the derivatives by a circuit's parameters to those that are wanted.
struct ChainSlope {
  std::size_t wanted = 0;
  std::size_t parameter = 0;
  double slope = 1;
};

struct ConvergeSettings {
  static constexpr double default_seconds = 10;

  /// If there are any, they must fall. The ladder then makes just these runs, its value is that of the last, and it
  /// ends early only for a limit that is given here.
  std::vector<double> cutoffs = {};
  /// Ends a ladder once the value, the last step's overlaps and the derivatives have no larger uncertainty.
  std::optional<double> tolerance = {};
  /// The limit for all ladders together, from `began` on. Without `cutoffs`, its default is `default_seconds`.
  std::optional<double> max_seconds = {};
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

  /// If this is set, it stands in for the circuit and its repeats. The ladder chooses the Trotter steps, and the
  /// uncertainty includes their error. It cannot be combined with `cutoffs`, a gradient or noise.
  std::optional<Evolution> evolution = {};

  /// Whether to give the derivatives by the angles, and the number of those by parameters that `chain` leads to.
  bool angle_gradient = false;
  std::optional<std::size_t> parameter_gradient = {};
  std::vector<ChainSlope> chain = {};

  double seconds() const { return max_seconds.value_or(cutoffs.empty() ? default_seconds : HUGE_VAL); }
  bool has_gradient() const { return angle_gradient || parameter_gradient; }
};

/// What the ladder of one observable has found.
struct Convergence {
  /// The last of its `steps` has the best value and overlaps with their uncertainties, and otherwise the report of the
  /// run that counts most. Earlier steps are those of the finest plain run, if there was one with the same repeats.
  /// If no run ended in time, there is one step, with the middle of the observable's range.
  Rung best;
  std::vector<Estimate> angle_gradient;
  std::vector<Estimate> parameter_gradient;

  std::vector<Rung> runs;
  /// Where a limit on strings was asked for, the runs without it.
  std::vector<Rung> unlimited_runs;
  Ending ending = Ending::cutoffs;
  /// The largest of the uncertainties that a tolerance applies to.
  double largest_uncertainty = 0;
  double seconds = 0;  ///< of the whole ladder
};

/// Both are optional, and are called on the calling thread.
struct ConvergeCallbacks {
  /// Called after each run, with uncertainties from the runs so far.
  std::function<void(const Rung&)> on_rung = {};
  /// Called as each ladder ends.
  std::function<void(const Convergence&)> on_observable = {};
};

/// Climbs a ladder for each observable in turn. Each gets an equal share of the time that is left. It sets the cutoff
/// and the rule of `options` itself, raises its fermionic limits, and passes the rest on to each run.
///
/// The runs follow from their work alone, so they are the same on every machine until some run's time or memory runs
/// short. On many ranks, all make the same call and get the same results.
///
/// Throws as `propagate` does, but MemoryBudgetExceeded only if the first run of a ladder does not fit.
std::vector<Convergence> converge(const Backend& backend, const Circuit& circuit, std::span<const PauliSum> observables,
                                  const PropagateOptions& options, const ConvergeSettings& settings,
                                  const ConvergeCallbacks& callbacks = {});

}  // namespace coset::drivers

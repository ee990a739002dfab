// Makes the runs of one observable's ladder, and stops each at its time limit.
#pragma once

#include <coset/simulation/run/observable_size.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>
#include <optional>
#include <variant>
#include <vector>

#include "convergence.hpp"

namespace coset::drivers {

/// All that a run or a ladder tells of the exact results, as one list. It starts with those that a tolerance applies
/// to: the last step's value and overlaps, and the derivatives by angles and by parameters. The value and the overlaps
/// of each earlier step follow, unless the run was guided.
struct Numbers {
  std::vector<Estimate> all;
  std::size_t aimed_at = 0;

  /// The largest among those aimed at. It is infinite if there are none.
  double largest_uncertainty() const;

  /// Makes them all infinite.
  void forget_uncertainties();

  /// Lowers each uncertainty to the distance from `other` plus the uncertainty of that, where this is less.
  void tighten_by(const Numbers& other);
};

/// The size of a number's errors beside that of the value's: as a rule, and at most.
struct Sensitivity {
  double usual = 1;
  double most = 1;
};

/// A run that has ended. Each number has its strict bound as its uncertainty, which may be infinite.
struct FinishedRun {
  Rung rung;
  Numbers numbers;
  std::vector<Sensitivity> sensitivities;  ///< one for each number
  /// What an earlier run has dropped from the observable. No run of a ladder can tell its effect.
  double inherited_l1 = 0;
  double seconds = 0;   ///< the same on all ranks
  double fullness = 0;  ///< the largest Progress::fullness of any rank

  void add(const Estimate& number, const Sensitivity& sensitivity);

  double value() const { return numbers.all[0].value; }
  double cutoff() const { return rung.settings.cutoff; }
  double own_dropped_l1() const { return rung.steps.back().dropped_l1 - inherited_l1; }
  /// It is at least 1, so that ratios of work exist.
  double meetings() const { return std::max(1.0, static_cast<double>(rung.steps.back().meetings)); }
};

/// The seconds since the call began. All ranks must call it, and get the same answer.
double seconds_since_start(const ConvergeSettings& settings, const PropagateOptions& options);

class Runner {
 public:
  /// The arguments must outlive it. Its share of the time ends `deadline` seconds after the call began. Its first run
  /// may go on until `first_deadline`, since there is no value without one.
  Runner(const Backend& backend, const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options,
         const ConvergeSettings& settings, double deadline, double first_deadline);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Returns the run, or Ending::time if it took more than `most_seconds`, or Ending::memory. If the first run outgrows
  /// the memory, this throws.
  std::variant<const FinishedRun*, Ending> run(const Rung::Settings& rung, double most_seconds);

  /// The time that was left of its share when the last run ended.
  double seconds_left() const { return deadline_ - now_; }

  const std::deque<FinishedRun>& runs() const { return runs_; }
  const PropagateOptions& options() const { return options_; }
  const ConvergeSettings& settings() const { return settings_; }
  const detail::ObservableSize& size() const { return size_; }

 private:
  FinishedRun propagate(const Rung::Settings& rung, const std::atomic<bool>& stop);
  void add_gradient(FinishedRun& run, const GradientResult& result) const;

  const Backend& backend_;
  const Circuit& circuit_;
  const std::vector<PauliSum> observable_;
  const PropagateOptions& options_;
  const ConvergeSettings& settings_;
  PropagateOptions run_options_;
  detail::ObservableSize size_;
  double deadline_;
  double first_deadline_;
  double now_;
  double fullness_ = 0;  // the most that the run in progress has had on this rank
  std::deque<FinishedRun> runs_;
};

}  // namespace coset::drivers

// The ladder of cutoffs of `converge`.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "observable_size.hpp"

namespace coset::drivers {

/// One run of a ladder.
struct Rung {
  double cutoff = 0;
  StepReport report = {};
  std::optional<double> change = {};  ///< of the value, from the rung before
  double norm_kept = 1;
};

/// Chooses the cutoff of each run of `converge`, and decides when to end. The caller makes the runs, so that each front
/// end can follow and interrupt them in its own way.
class Ladder {
 public:
  enum class Ending : std::uint8_t {
    exact,    ///< the last run dropped nothing beyond rounding
    bounded,  ///< its `dropped_l1` is within the tolerance
    settled,  ///< the value changed by no more than the tolerance twice in a row
    time,     ///< the last run took longer than `max_seconds`
    memory,   ///< the next run outgrew the memory budget
    cutoffs,  ///< there are no more cutoffs
  };

  static constexpr double default_seconds = 10;

  /// `cutoffs` must fall, and the ladder then ends early only for a limit that is given here. If there are none, they
  /// are 1e-2, 3e-3, 1e-3 and so on to 1e-12, times the power of ten of the largest coefficient. That ladder also ends
  /// at an exact run, and has `default_seconds` as its default limit.
  Ladder(const PauliSum& observable, std::vector<double> cutoffs, std::optional<double> tolerance,
         std::optional<double> max_seconds);

  /// The cutoff of the next run, or nothing once the ladder has ended.
  std::optional<double> next_cutoff() const;

  /// Takes the last report of that run.
  void add(const StepReport& report);

  /// Ends the ladder, because that run outgrew the memory budget.
  void end_at_budget() { ending_ = Ending::memory; }

  const std::vector<Rung>& rungs() const { return rungs_; }
  double max_seconds() const { return max_seconds_; }

  /// Why the ladder has ended, and the word that results give for that as `ended_by`.
  Ending ending() const { return ending_.value(); }
  std::string ended_by() const;

 private:
  std::optional<Ending> reason_to_end() const;

  ObservableSize size_;
  bool has_default_cutoffs_;
  std::vector<double> cutoffs_;
  std::optional<double> tolerance_;
  double max_seconds_;
  std::vector<Rung> rungs_;
  std::optional<Ending> ending_;
};

}  // namespace coset::drivers

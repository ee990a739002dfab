#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ladder.hpp"
#include "series.hpp"

namespace coset::drivers {

/// Runs one circuit at falling cutoffs, with a series for each rule that can give what is asked for.
///
/// The rule that seems best leads, and gets nearly all of the time, most of it for one last run. The others follow far
/// behind, as a check on it, and take the lead if they come to seem better.
class CutoffLadder final : public Ladder {
 public:
  /// `runner` must outlive it. `start` has the repeats, the limits on strings, and the first cutoff as a share of the
  /// observable's largest coefficient. With `cutoffs`, it makes just those runs, under the plain rule.
  CutoffLadder(Runner& runner, const Rung::Settings& start, std::vector<double> cutoffs = {});

  void climb(double seconds) override;

 private:
  void climb_given_cutoffs(double seconds);
  void leap(Series& full);
  Series* choose_leader();
  Series* choose_follower(const Series& leader, double seconds);
  double leader_growth(const Series& leader, double room) const;
  void climb_by(Series& series, double growth, double room, double seconds);
  void run(Series& series, double cutoff, double most_seconds);
  bool is_complete(const Series& series) const;
  bool is_nearly_proven() const;
  bool has_complete_series() const;
  double last_cutoff(const Series& series) const;
  void update_answer();

  Runner& runner_;
  Rung::Settings settings_;
  std::vector<double> cutoffs_;
  double scale_;                // of the cutoffs
  std::vector<Series> series_;  // that of the plain rule comes first
};

}  // namespace coset::drivers

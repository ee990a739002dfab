#include "cutoff_ladder.hpp"

#include <coset/io/text/numbers.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "evidence.hpp"

namespace coset::drivers {
namespace {

/// Rounds to two digits, so that a cutoff is easy to read and to give again.
double rounded_cutoff(double cutoff) { return detail::parse_decimal(fmt::format("{:.1e}", cutoff)).value_or(0); }

/// The factor by which a series that does not lead has time to grow.
double follower_room(const Series& series, double seconds) {
  const bool is_new = series.cost() < tuning::least_follower_work;
  return series.growth_within((is_new ? tuning::new_follower_time : tuning::follower_time) * seconds);
}

}  // namespace

CutoffLadder::CutoffLadder(Runner& runner, const Rung::Settings& start, std::vector<double> cutoffs)
    : runner_(runner),
      settings_(start),
      cutoffs_(std::move(cutoffs)),
      scale_(runner.size().largest > 0 ? runner.size().largest : 1) {
  const PropagateOptions& options = runner.options();
  const bool may_be_guided = cutoffs_.empty() && options.overlap_strings.empty() &&
                             options.direction == Direction::heisenberg && !runner.settings().has_gradient();
  for (const tuning::Candidate& candidate : tuning::candidates) {
    if (candidate.rule == TruncationRule::plain || may_be_guided) series_.push_back({candidate});
  }
}

void CutoffLadder::climb(double seconds) {
  Series& plain = series_[0];
  if (!cutoffs_.empty()) return climb_given_cutoffs(seconds);
  if (plain.runs.empty()) {
    run(plain, rounded_cutoff(settings_.cutoff * scale_), seconds);
    if (plain.runs.empty()) ending_ = plain.failure;
    return;
  }
  Series* leader = choose_leader();
  if (leader == nullptr) return;
  Series* follower = choose_follower(*leader, seconds);
  Series& next = follower != nullptr ? *follower : *leader;
  if (!next.runs.empty() && next.seems_full(plain) && !next.has_leapt && next.seconds_for(1) < seconds)
    return leap(next);
  if (follower == nullptr) {
    const double room = leader->growth_within(tuning::planned_time * seconds);
    return climb_by(*leader, leader_growth(*leader, room), room, seconds);
  }
  if (follower->runs.empty()) {
    const double cutoff =
        plain.recent(tuning::spread_span).front()->cutoff() / std::max(1.0, follower->candidate.error_at_cutoff);
    return run(*follower, rounded_cutoff(cutoff), tuning::overrun_time * seconds);
  }
  const double growth = follower->cost() < tuning::least_work ? tuning::small_growth : tuning::growth;
  climb_by(*follower, growth, follower_room(*follower, seconds), seconds);
}

void CutoffLadder::climb_given_cutoffs(double seconds) {
  Series& plain = series_[0];
  const double cutoff = cutoffs_.at(plain.runs.size());
  // The work may stop growing at any cutoff, so only a run that is far too long is not even tried.
  const double growth = plain.runs.size() < 2 ? 1 : std::min(plain.growth_at(cutoff), tuning::longest_last_step);
  if (!plain.runs.empty() && plain.seconds_for(growth) > tuning::overrun * seconds) {
    ending_ = Ending::time;
    return;
  }
  run(plain, cutoff, seconds);
  if (plain.failures > 0) ending_ = plain.failure;
  if (plain.runs.size() == cutoffs_.size()) ending_ = Ending::cutoffs;
}

/// Where a rule makes no more terms, the last cutoff should cost no more, and leaves no doubt. If it costs much more,
/// the ladder goes on as before.
void CutoffLadder::leap(Series& full) {
  full.has_leapt = true;
  Series& series = *std::ranges::find_if(series_, [&](const Series& other) {
    return other.candidate.rule == full.candidate.rule && other.candidate.guide_factor == 1;
  });
  if (series.ending) return;
  const double limit = std::max(tuning::overrun * full.seconds_for(1),
                                std::min(tuning::leap_time * runner_.seconds_left(), tuning::leap_seconds));
  const Series before = series;
  run(series, last_cutoff(series), std::min(limit, runner_.seconds_left()));
  // The limit was a tight one, so passing it does not rule out that cutoff for later.
  if (series.failures > before.failures && series.failure == Ending::time) series = before;
}

/// Returns the series that should get the time, or sets the ending.
Series* CutoffLadder::choose_leader() {
  Series& plain = series_[0];
  const auto end_with = [&](Ending ending) {
    ending_ = ending;
    return nullptr;
  };
  if (plain.ending == Ending::exact || plain.ending == Ending::cutoffs) return end_with(*plain.ending);
  if (has_complete_series()) {
    const bool seeks_proof =
        !plain.ending && !settings_.limits_strings() && plain.cost() * tuning::growth <= tuning::most_work_for_a_proof;
    return seeks_proof ? &plain : end_with(Ending::cutoffs);
  }
  // Only the plain rule can prove a value, which it soon does where the work is small or its bound is already the best.
  if (!plain.ending && (plain.cost() < tuning::small_work || is_nearly_proven())) return &plain;

  const std::vector<double> scores = error_scores(series_);
  Series* leader = nullptr;
  double best = HUGE_VAL;
  for (std::size_t i = 0; i < series_.size(); ++i) {
    // One that is out of time stays in the race, since no other could overtake it in the time that is left.
    if (series_[i].ending && series_[i].ending != Ending::time) continue;
    if (leader != nullptr && !(scores[i] < best)) continue;
    leader = &series_[i];
    best = scores[i];
  }
  if (leader == nullptr) return end_with(Ending::memory);
  if (leader->runs.empty()) return leader->ending ? end_with(Ending::time) : &plain;
  return leader->ending ? end_with(Ending::time) : leader;
}

/// Returns the series that lags most, if it lags too far and its next run is short.
Series* CutoffLadder::choose_follower(const Series& leader, double seconds) {
  const Series& plain = series_[0];
  if ((plain.cost() < tuning::small_work && !plain.ending) || has_complete_series()) return nullptr;
  Series* follower = nullptr;
  for (Series& series : series_) {
    if (&series == &leader || series.ending || (follower != nullptr && follower->cost() <= series.cost())) continue;
    if (series.cost() >= tuning::least_follower_work && series.cost() * tuning::largest_lag >= leader.cost()) continue;
    if (series.runs.empty() ? plain.seconds_for(0) <= tuning::new_follower_time * seconds
                            : follower_room(series, seconds) >= 2)
      follower = &series;
  }
  return follower;
}

/// The work grows by a fixed factor until the end of the time is in sight. Then it takes longer steps, so that most of
/// the time goes into the last run.
double CutoffLadder::leader_growth(const Series& leader, double room) const {
  const double usual = leader.cost() < tuning::least_work ? tuning::small_growth : tuning::growth;
  const std::optional<double> tolerance = runner_.settings().tolerance;
  const bool is_close = tolerance && uncertainty() * std::pow(usual, -tuning::typical_power) <= *tolerance;
  if (room <= tuning::longest_last_step) return is_close && room > 2 * usual ? usual : room;
  if (room >= 2 * usual * tuning::last_step || is_close) return usual;
  return std::max(room / (tuning::last_step + 1), tuning::least_step);
}

/// `room` is the growth for which there is time. Where the memory would allow no further run, this one takes all of it.
void CutoffLadder::climb_by(Series& series, double growth, double room, double seconds) {
  const double fitting = series.growth_that_fits();
  growth = std::min(room, fitting < growth * tuning::least_step ? fitting : growth);
  const double before = series.runs.back()->cutoff();
  double cutoff = growth < tuning::least_step ? before : rounded_cutoff(series.cutoff_for(growth));
  cutoff = std::max(cutoff, last_cutoff(series));
  // A run that drops nothing can be bettered only in its derivatives.
  if (series.runs.back()->own_dropped_l1() == 0 && cutoff < before) cutoff = last_cutoff(series);
  Ending ending = fitting < tuning::least_step ? Ending::memory : Ending::time;
  if (const double halfway = rounded_cutoff(std::sqrt(before) * std::sqrt(series.failed_cutoff)); cutoff < halfway) {
    cutoff = series.growth_at(halfway) < tuning::least_step && &series.last_that_grew() == series.runs.back() ? before
                                                                                                              : halfway;
    ending = series.failure;
  }
  if (cutoff >= before) {
    series.ending = ending;
    return;
  }
  const double limit = std::max(tuning::overrun * series.seconds_for(growth), tuning::overrun_time * seconds);
  run(series, cutoff, std::min(limit, runner_.seconds_left()));
}

void CutoffLadder::run(Series& series, double cutoff, double most_seconds) {
  settings_.cutoff = cutoff;
  settings_.rule = series.candidate.rule;
  settings_.guide_factor = series.candidate.guide_factor;
  const std::variant<const FinishedRun*, Ending> outcome = runner_.run(settings_, most_seconds);
  if (const Ending* failure = std::get_if<Ending>(&outcome)) {
    series.failed_cutoff = cutoff;
    series.failure = *failure;
    if (++series.failures == tuning::most_failures || series.runs.empty()) series.ending = *failure;
    return;
  }
  const FinishedRun& finished = *series.runs.emplace_back(std::get<const FinishedRun*>(outcome));
  if (cutoff <= last_cutoff(series)) series.ending = Ending::cutoffs;
  if (finished.numbers.largest_uncertainty() <= tuning::rounding * runner_.size().l1) series.ending = Ending::exact;
  update_answer();
}

/// A factor under 1 can take any long string under the last cutoff.
bool CutoffLadder::is_complete(const Series& series) const {
  return !series.runs.empty() && series.runs.back()->cutoff() <= last_cutoff(series) &&
         series.candidate.guide_factor == 1;
}

/// Whether the strict bound of the plain rule is small, and is the best that is known.
bool CutoffLadder::is_nearly_proven() const {
  const Estimate& value = answer_.numbers.all[0];
  return value.uncertainty_kind == UncertaintyKind::bound &&
         value.uncertainty < tuning::telling_bound * runner_.size().l1;
}

bool CutoffLadder::has_complete_series() const {
  return std::ranges::any_of(series_, [&](const Series& series) { return is_complete(series); });
}

double CutoffLadder::last_cutoff(const Series& series) const {
  return rounded_cutoff(series.candidate.last_cutoff * scale_);
}

// The value is that of the series whose last run seems best. What the others know of the exact value may narrow its
// uncertainty.
void CutoffLadder::update_answer() {
  const Series& plain = series_[0];
  const auto numbers_of = [&](const Series& series) {
    return is_complete(series) ? complete_numbers(*series.runs.back(), runner_.size())
                               : estimated_numbers(series, series_, runner_.size());
  };
  const FinishedRun* plain_run = plain.runs.back();
  answer_ = {.numbers = numbers_of(plain), .main_run = plain_run, .history_run = plain_run};
  if (plain.ending == Ending::exact || is_complete(plain) || (is_nearly_proven() && !has_complete_series())) return;

  const std::vector<double> scores = error_scores(series_);
  const auto error_of = [&](std::size_t i) {
    return is_complete(series_[i]) ? 0 : scores[i] / std::pow(series_[i].cost(), tuning::typical_power);
  };
  std::vector<Numbers> values = {{.all = {answer_.numbers.all[0]}, .aimed_at = 1}};
  double least_error = error_of(0);
  for (std::size_t i = 1; i < series_.size(); ++i) {
    if (series_[i].runs.empty()) continue;
    values.push_back(numbers_of(series_[i]));
    if (!(error_of(i) < least_error)) continue;
    least_error = error_of(i);
    answer_.numbers.all[0] = values.back().all[0];
    answer_.main_run = series_[i].runs.back();
  }
  for (const Numbers& value : values) answer_.numbers.tighten_by(value);
}

}  // namespace coset::drivers

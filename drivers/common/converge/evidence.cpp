#include "evidence.hpp"

#include <algorithm>
#include <cmath>

namespace coset::drivers {
namespace {

using Runs = std::span<const FinishedRun* const>;

/// The root mean square of the distances of these runs from `value`, each scaled to a cost of 1.
double scaled_distance(const Series& series, Runs runs, double value) {
  double norm = 0;
  for (const FinishedRun* run : runs) {
    norm = std::hypot(norm, (run->value() - value) * std::pow(series.cost(*run), tuning::typical_power));
  }
  return norm / std::sqrt(runs.size());
}

/// The largest distance of one number in these runs from `value`. Runs that cost less than `cost` count less.
double largest_distance(const Series& series, Runs runs, std::size_t number, double value, double cost, double power) {
  double largest = 0;
  for (const FinishedRun* run : runs) {
    const double weight = std::pow(std::min(1.0, series.cost(*run) / cost), power);
    largest = std::max(largest, weight * std::abs(run->numbers.all[number].value - value));
  }
  return largest;
}

/// The size of error that is usual at the cutoff and the work of a run, whatever its values do. It guards against
/// values that stand still by chance. The errors of a sum's terms add up in part.
double expected_error(const Series& series, const FinishedRun& run, const ObservableSize& size) {
  const double work = std::pow(run.meetings() / tuning::reference_work, series.candidate.error_power);
  return run.cutoff() * series.candidate.error_scale * work * (size.l2 > 0 ? std::sqrt(size.l1 / size.l2) : 1);
}

}  // namespace

std::vector<double> error_scores(std::span<const Series> all) {
  std::vector<double> steadiness(all.size(), HUGE_VAL);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].has_grown(tuning::gap_span)) continue;
    const Runs runs = all[i].recent(tuning::judged_span);
    steadiness[i] = scaled_distance(all[i], runs.first(runs.size() - 1), runs.back()->value()) *
                    all[i].candidate.handicap / std::pow(all[i].cost(), tuning::typical_power);
  }
  const double steadiest = std::ranges::min(steadiness);
  double sum = 0;
  double weights = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (std::isinf(steadiness[i])) continue;
    const double weight = steadiness[i] == steadiest ? 1 : std::pow(steadiest / steadiness[i], 2);
    sum += weight * all[i].runs.back()->value();
    weights += weight;
  }
  std::vector<double> scores(all.size(), HUGE_VAL);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (std::isinf(steadiness[i])) continue;
    scores[i] = scaled_distance(all[i], all[i].recent(tuning::judged_span), sum / weights) * all[i].candidate.handicap;
  }
  return scores;
}

Numbers estimated_numbers(const Series& series, std::span<const Series> all, const ObservableSize& size,
                          bool is_complete) {
  const FinishedRun& last = *series.runs.back();
  Numbers numbers = last.numbers;
  if (!is_complete && (last.meetings() < tuning::least_work || !series.has_grown(tuning::least_growth))) return numbers;

  const double lost_norm = 1 - std::pow(all[0].runs.back()->rung.norm_kept, 2);
  // Where a little more work lowers the cutoff a lot, errors fall fast, and coarser runs say less of the last.
  const double fast_power =
      is_complete ? 0
                  : std::min(tuning::most_power, (1 / series.power_over(tuning::spread_span)) - tuning::power_offset);
  const double spread_power = std::max(tuning::spread_power, fast_power);
  const double gap_power = std::max(tuning::gap_power, fast_power);
  double expected = expected_error(series, is_complete ? last : series.last_that_grew(), size);
  if (!is_complete) {
    const double of_plain = expected_error(all[0], all[0].last_that_grew(), size) *
                            std::pow(std::min(1.0, all[0].cost() / series.cost()), gap_power);
    expected = std::max(expected, tuning::least_share_of_plain_error * of_plain);
  }
  const Runs own_runs = is_complete ? Runs() : series.recent(tuning::spread_span);
  for (std::size_t i = 0; i < numbers.all.size(); ++i) {
    Estimate& number = numbers.all[i];
    // Only the last value is known to every rule. The nearest of the others is the one that tells most.
    double gap = HUGE_VAL;
    for (const Series& other : i == 0 && !is_complete ? all : std::span<const Series>()) {
      if (&other == &series || other.runs.size() < 2) continue;
      const Runs runs = other.recent(tuning::gap_span);
      gap = std::min(gap, largest_distance(other, runs, i, number.value, series.cost(), gap_power));
    }
    const bool is_alone = std::isinf(gap);
    const double spread = largest_distance(series, own_runs, i, number.value, series.cost(), spread_power);
    const double estimate = (is_alone ? tuning::lone_rule_factor : 1) *
                            ((tuning::spread_factor * (spread + (is_alone ? 0 : gap))) +
                             (tuning::scale_factor * (1 + lost_norm) * expected * last.sensitivities[i]));
    if (estimate < number.uncertainty) number = {number.value, estimate, UncertaintyKind::estimate};
  }
  return numbers;
}

}  // namespace coset::drivers

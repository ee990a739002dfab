#include "evidence.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

namespace coset::drivers {
namespace {

using Runs = std::span<const FinishedRun* const>;

bool gives_evidence(const Series& series) {
  return series.has_grown(tuning::least_growth) && series.runs.back()->meetings() >= tuning::least_work;
}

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

/// The power of the work by which the squared norm that the plain rule loses has lately fallen, if that is known.
std::optional<double> loss_power(const Series& plain) {
  const Runs runs = plain.recent(tuning::spread_span);
  const double lost = runs.back()->rung.lost_norm();
  if (!plain.has_grown(tuning::least_growth) || lost <= 0) return std::nullopt;
  const double fall = std::max(1.0, runs.front()->rung.lost_norm() / lost);
  return std::log(fall) / std::log(runs.back()->meetings() / runs.front()->meetings());
}

/// A spread over all runs with enough work, since a value can rest at a turning point for decades of it. Coarser runs
/// count less only by the `power` of `loss_power`. It fades once the distance that the number has `lately` moved is a
/// small share of its whole way.
double swing(const Series& series, std::size_t number, double power, double lately) {
  const FinishedRun& last = *series.runs.back();
  const Runs runs = series.recent(last.meetings() / tuning::least_work);
  const double value = last.numbers.all[number].value;
  const double whole_way = largest_distance(series, runs, number, value, series.cost(), 0);
  if (whole_way == 0) return 0;
  return largest_distance(series, runs, number, value, series.cost(), power) *
         std::pow(std::min(1.0, lately / (tuning::settled * whole_way)), tuning::settled_power);
}

/// The size of error that is usual at the cutoff and the work of a run, if it keeps its norm. The errors of a sum's
/// terms add up in part.
double error_scale(const FinishedRun& run, const detail::ObservableSize& size) {
  const double terms = size.l2 > 0 ? std::pow(size.l1 / size.l2, tuning::terms_power) : 1;
  return run.cutoff() * std::pow(run.meetings() / tuning::reference_work, tuning::work_power) * terms;
}

/// The error that is usual for the plain rule's last run, whatever its values do. It guards against values that stand
/// still by chance. It is larger where little of the norm is kept, and where the terms dropped are far under the
/// cutoff: small rotations drop the same strings again and again, and those add up.
double usual_error(const Series& plain, const detail::ObservableSize& size) {
  const FinishedRun& run = plain.last_that_grew();
  const double drop = std::max(tuning::least_drop, run.own_dropped_l1() / run.meetings() / run.cutoff());
  return error_scale(run, size) *
         ((tuning::loss_factor / plain.runs.back()->rung.norm_kept) + (tuning::small_drop_factor / (drop * drop)));
}

/// The cutoff that a series would reach at some cost.
double cutoff_at(const Series& series, double cost) {
  const Runs runs = series.recent(tuning::extrapolated_span);
  const double power = std::log(runs.back()->meetings() / runs.front()->meetings()) /
                       std::log(runs.front()->cutoff() / runs.back()->cutoff());
  return runs.back()->cutoff() * std::pow(series.cost() / cost, 1 / std::max(tuning::least_early_power, power));
}

/// The factor that makes the cutoffs of a series comparable with those of the plain rule. A guide factor shrinks the
/// observable itself, so one with many X or Y needs a far lower cutoff before any work is done. That is no gain.
double cutoff_weight(const Series& series, const Series& plain) {
  const auto first_with = [](const Series& of, double work) {
    const auto found = std::ranges::find_if(of.runs, [&](const FinishedRun* run) { return run->meetings() >= work; });
    return found == of.runs.end() ? of.runs.back() : *found;
  };
  const FinishedRun& own = *first_with(series, plain.runs.front()->meetings());
  const FinishedRun& other = *first_with(plain, own.meetings());
  const double offset =
      other.cutoff() / own.cutoff() * std::pow(other.meetings() / own.meetings(), 1 / tuning::first_power);
  return series.candidate.error_at_cutoff * std::max(1.0, offset / tuning::usual_offset);
}

/// The distance of a series' last value to the last runs of the nearest other rule, if there is one. Rules with the
/// same factor keep nearly the same terms and share their errors, so they count only while no other has come far
/// enough.
std::optional<double> gap_to_others(const Series& series, std::span<const Series> all, double power) {
  const auto is_independent = [&](const Series& other) {
    return other.candidate.guide_factor != series.candidate.guide_factor && gives_evidence(other);
  };
  const bool has_independent = std::ranges::any_of(all, is_independent);
  std::optional<double> gap;
  for (const Series& other : all) {
    if (&other == &series || other.runs.size() < 2 || (has_independent && !is_independent(other))) continue;
    const Runs runs = other.recent(tuning::gap_span);
    gap = std::min(gap.value_or(HUGE_VAL),
                   largest_distance(other, runs, 0, series.runs.back()->value(), series.cost(), power));
  }
  return gap;
}

/// The share of the plain rule's usual error that counts for a guided series. It is small only if three things agree:
/// the series has come to a far lower cutoff, its values have `moved` by little of that error, and much of the norm is
/// kept.
double guided_relief(const Series& series, const Series& plain, double moved) {
  if (!plain.has_grown(tuning::gap_span)) return 1;
  const double lead = series.last_that_grew().cutoff() * cutoff_weight(series, plain) / cutoff_at(plain, series.cost());
  const double share =
      std::max({tuning::relief_by_cutoff * lead, tuning::relief_by_spread * moved, tuning::least_relief});
  return std::pow(std::min(1.0, share), plain.runs.back()->rung.norm_kept);
}

/// Gives a number of a run this estimate of its own error, unless the bound is smaller.
void offer(Numbers& numbers, const FinishedRun& run, std::size_t number, double estimate) {
  estimate += run.inherited_l1 * run.sensitivities[number].most;
  Estimate& own = numbers.all[number];
  if (estimate < own.uncertainty) own = {own.value, estimate, UncertaintyKind::estimate};
}

/// A mean of the last values of the series that can be judged, in which the steadiest count most.
double consensus(std::span<const Series* const> judged) {
  std::vector<double> errors;
  for (const Series* series : judged) {
    const Runs runs = series->recent(tuning::judged_span);
    errors.push_back(scaled_distance(*series, runs.first(runs.size() - 1), runs.back()->value()) *
                     series->candidate.handicap / std::pow(series->cost(), tuning::typical_power));
  }
  const double least = std::ranges::min(errors);
  double sum = 0;
  double weights = 0;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    const double weight = errors[i] == least ? 1 : std::pow(least / errors[i], 2);
    sum += weight * judged[i]->runs.back()->value();
    weights += weight;
  }
  return sum / weights;
}

}  // namespace

std::vector<double> error_scores(std::span<const Series> all) {
  std::vector<double> scores(all.size(), HUGE_VAL);
  std::vector<const Series*> judged;
  for (const Series& series : all) {
    if (series.has_grown(tuning::gap_span)) judged.push_back(&series);
  }
  if (judged.empty()) return scores;

  const double value = consensus(judged);
  const auto straying = [&](const Series* series) {
    return scaled_distance(*series, series->recent(tuning::judged_span), value);
  };
  const double most_straying = std::ranges::max(judged | std::views::transform(straying));
  const double cost =
      std::ranges::max(judged | std::views::transform([](const Series* series) { return series->cost(); }));
  for (const Series* series : judged) {
    const double share = most_straying > 0 ? std::max(straying(series) / most_straying, tuning::least_straying) : 1;
    scores[static_cast<std::size_t>(series - all.data())] =
        std::pow(share, tuning::straying_power) *
        std::pow(cutoff_at(*series, cost) * cutoff_weight(*series, all[0]), 1 - tuning::straying_power);
  }
  return scores;
}

Numbers estimated_numbers(const Series& series, std::span<const Series> all, const detail::ObservableSize& size) {
  const FinishedRun& last = *series.runs.back();
  Numbers numbers = last.numbers;
  if (!gives_evidence(series)) return numbers;

  // Where a little more work lowers the cutoff a lot, errors fall fast, and coarser runs say less of the last.
  const double fast_power =
      std::min(tuning::most_power, (1 / series.power_over(tuning::spread_span)) - tuning::power_offset);
  const double spread_power = std::max(tuning::spread_power, fast_power);
  const double gap_power = std::max(tuning::gap_power, fast_power);
  const Series& plain = all[0];
  const double usual = usual_error(plain, size) * std::pow(std::min(1.0, plain.cost() / series.cost()), gap_power);
  const Runs runs = series.recent(tuning::spread_span);
  const std::optional<double> swing_power = loss_power(plain);
  for (std::size_t i = 0; i < numbers.all.size(); ++i) {
    const double value = numbers.all[i].value;
    // Only the last value is known to every rule.
    const std::optional<double> gap = i == 0 ? gap_to_others(series, all, gap_power) : std::nullopt;
    const double spread = largest_distance(series, runs, i, value, series.cost(), spread_power);
    const double swung = swing_power ? swing(series, i, *swing_power, spread + gap.value_or(0)) : 0;
    const double moved = tuning::spread_factor * (std::max(spread, swung) + gap.value_or(0));
    // Where nearly all of the norm is gone, a value may creep up for many decades of work.
    if (i == 0 && plain.runs.back()->rung.norm_kept < tuning::little_norm &&
        moved >= tuning::unsettled * std::abs(value - size.identity))
      continue;
    const double relief = &series == &plain ? 1 : guided_relief(series, plain, moved / usual);
    offer(numbers, last, i,
          (gap ? 1 : tuning::lone_rule_factor) * (moved + (usual * relief * last.sensitivities[i].usual)));
  }
  return numbers;
}

Numbers complete_numbers(const FinishedRun& run, const detail::ObservableSize& size) {
  Numbers numbers = run.numbers;
  for (std::size_t i = 0; i < numbers.all.size(); ++i) {
    offer(numbers, run, i, tuning::loss_factor * error_scale(run, size) * run.sensitivities[i].usual);
  }
  return numbers;
}

}  // namespace coset::drivers

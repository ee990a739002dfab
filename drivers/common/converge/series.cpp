#include "series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace coset::drivers {
namespace {

/// The power of the cutoff by which the work is expected to grow.
double power_of(const Series& series) {
  if (series.runs.size() < 2) return tuning::first_power;
  return std::max(series.power_over(tuning::measured_span),
                  series.has_grown(tuning::least_growth) ? tuning::least_power : tuning::least_early_power);
}

/// The part of the last run's time that does not grow with the work. Most of it is planning.
double fixed_seconds(const Series& series) {
  const double shortest = std::ranges::min(series.runs, {}, &FinishedRun::seconds)->seconds;
  return std::min(shortest, 0.8 * series.runs.back()->seconds);
}

}  // namespace

bool Series::has_grown(double factor) const {
  return !runs.empty() && runs.back()->meetings() >= factor * runs.front()->meetings();
}

std::span<const FinishedRun* const> Series::recent(double span) const {
  std::size_t first = runs.size() - 1;
  while (first > 0 && runs[first]->meetings() * span > runs.back()->meetings()) --first;
  return std::span(runs).subspan(first);
}

double Series::power_over(double span) const {
  const auto steps = recent(span);
  double largest = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const double fall = std::log(steps[i - 1]->cutoff() / steps[i]->cutoff());
    largest = std::max(largest, std::log(steps[i]->meetings() / steps[i - 1]->meetings()) / fall);
  }
  return largest;
}

const FinishedRun& Series::last_that_grew() const {
  return **std::ranges::find_if(runs, [&](const FinishedRun* run) {
    return run->meetings() * tuning::noticeable_growth > runs.back()->meetings();
  });
}

// Work may also stand still because no rotation is yet large enough to branch. But then what is dropped does not fall,
// and the work is no more than that of the plain rule's first run.
bool Series::seems_full(const Series& plain) const {
  const FinishedRun& last = *runs.back();
  if (last_that_grew().cutoff() < tuning::full_fall * last.cutoff()) return false;
  const bool has_branched =
      plain.has_grown(tuning::least_growth) && last.meetings() > 2 * plain.runs.front()->meetings();
  return has_branched || 2 * last.own_dropped_l1() < last_that_grew().own_dropped_l1();
}

double Series::cutoff_for(double growth) const {
  const bool stands_still = &last_that_grew() != runs.back();
  return runs.back()->cutoff() / (stands_still ? tuning::stalled_fall : std::pow(growth, 1 / power_of(*this)));
}

// A sum that is nearly complete grows far less than the work, and may have any cutoff.
double Series::growth_that_fits() const {
  const FinishedRun& last = *runs.back();
  const FinishedRun& before = *recent(tuning::measured_span).front();
  if (!has_grown(tuning::measured_span) || before.fullness == 0 || last.fullness <= before.fullness) return HUGE_VAL;
  const double power = std::log(last.fullness / before.fullness) / std::log(last.meetings() / before.meetings());
  const double planned = std::max(tuning::planned_fullness, std::midpoint(last.fullness, 1.0));
  return std::pow(planned / last.fullness, 1 / std::min(power, tuning::most_fullness_power));
}

double Series::growth_at(double cutoff) const {
  if (&last_that_grew() != runs.back() || cutoff == 0) return 1;
  return std::pow(runs.back()->cutoff() / cutoff, power_of(*this));
}

double Series::seconds_for(double growth) const {
  return std::lerp(fixed_seconds(*this), runs.back()->seconds, growth);
}

double Series::growth_within(double seconds) const {
  const double fixed = fixed_seconds(*this);
  return (seconds - fixed) / std::max(runs.back()->seconds - fixed, 1e-9);
}

}  // namespace coset::drivers

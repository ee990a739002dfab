#include <coset/simulation/run/echo/echo_estimate.hpp>
#include <coset/simulation/run/echo/tuning.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {
namespace {

double decay_of(const EchoRun& run) { return std::clamp(1 - run.value, 0.0, 1.0); }

/// Guards against a value that still moves with the limit.
double trend_error(std::span<const EchoTally> tallies) {
  const EchoRun& last = tallies.back().run();
  double largest = 0;
  for (const EchoTally& tally : tallies.last(std::min(tallies.size(), echo_tuning::trend_runs + 1))) {
    const double noise = std::hypot(tally.run().sampling_error, last.sampling_error);
    largest = std::max(largest, std::abs(tally.run().value - last.value) - echo_tuning::trend_noise * noise);
  }
  return echo_tuning::trend_factor * largest;
}

/// Guards against one that stands still because all runs lose the same interference. That happens above all where the
/// kick nearly commutes with U as a whole, and some of it then shows within the samples.
double split_error(const EchoRun& run) {
  const auto share = [&](double half_at) { return run.splits / (run.splits + half_at); };
  return echo_tuning::interference_factor * std::abs(run.interference) * share(echo_tuning::interference_splits) +
         echo_tuning::decay_share * decay_of(run) * share(echo_tuning::decay_splits);
}

/// The cutoff falls with the limit, but the share of the norm that it takes need not.
double cutoff_error(const EchoTally& tally, double loss) {
  const double factor = echo_tuning::loss_factor + echo_tuning::loss_factor_by_decay * decay_of(tally.run()) +
                        echo_tuning::loss_factor_by_loss * loss;
  return factor * loss + echo_tuning::kick_loss_factor * std::pow(tally.kick_loss(), 3);
}

}  // namespace

void EchoTally::add(const EchoSample& sample) {
  const auto count = static_cast<double>(++run_.samples);
  const auto take_in = [count](double& mean, double number) { mean += (number - mean) / count; };
  const double from_earlier_mean = sample.value - run_.value;
  take_in(run_.value, sample.value);
  take_in(run_.interference, sample.interference);
  take_in(run_.splits, static_cast<double>(sample.splits));
  take_in(run_.norm_kept, sample.norm_kept);
  take_in(kick_loss_, sample.kick_loss);
  squared_deviations_ += from_earlier_mean * (sample.value - run_.value);
  bound_ = std::max(bound_, sample.bound);
  has_choices_ = has_choices_ || sample.choices > 0;
  if (has_choices_) run_.sampling_error = count > 1 ? std::sqrt(squared_deviations_ / (count - 1) / count) : HUGE_VAL;
}

bool EchoTally::is_telling() const { return is_certain() || run_.samples >= echo_tuning::least_samples; }

EchoUncertainty::EchoUncertainty(std::span<const EchoTally> tallies, double typical_sine) {
  const EchoTally& last = tallies.back();
  const EchoRun& run = last.run();
  if (!last.is_certain()) {
    sampling = echo_tuning::standard_errors * run.sampling_error +
               echo_tuning::unseen_samples / static_cast<double>(run.samples);
  }
  const double loss = (1 - run.norm_kept) * std::max(1.0, echo_tuning::small_sine / typical_sine);
  systematic = trend_error(tallies) + split_error(run) + cutoff_error(last, loss);

  total = 1 + std::abs(run.value);
  const auto offer = [this](double uncertainty, UncertaintyKind its_kind) {
    if (uncertainty >= total) return;
    total = uncertainty;
    kind = its_kind;
  };
  // An echo may stay at 1 only because the cutoff takes each term that would have led to the kick.
  const bool has_moved = decay_of(run) + echo_tuning::rounding >= echo_tuning::least_decay_by_loss * loss;
  if (tallies.size() > echo_tuning::trend_runs && last.is_telling() && has_moved) {
    offer(std::max(sampling + systematic, echo_tuning::rounding), UncertaintyKind::estimate);
  }
  offer(last.bound(), UncertaintyKind::bound);
}

}  // namespace coset::detail

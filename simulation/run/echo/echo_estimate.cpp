#include <coset/simulation/run/echo/echo_estimate.hpp>
#include <coset/simulation/run/echo/tuning.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {

void EchoTally::add(const EchoSample& sample) {
  const auto count = static_cast<double>(++run_.samples);
  const auto take_in = [count](double& mean, double number) { mean += (number - mean) / count; };
  const double from_earlier_mean = sample.value - run_.value;
  take_in(run_.value, sample.value);
  take_in(run_.interference, sample.interference);
  take_in(run_.splits, static_cast<double>(sample.splits));
  take_in(run_.norm_kept, sample.norm_kept);
  squared_deviations_ += from_earlier_mean * (sample.value - run_.value);
  bound_ = std::max(bound_, sample.bound);
  has_choices_ = has_choices_ || sample.choices > 0;
  if (has_choices_) run_.sampling_error = count > 1 ? std::sqrt(squared_deviations_ / (count - 1) / count) : HUGE_VAL;
}

bool EchoTally::is_telling() const { return is_certain() || run_.samples >= echo_tuning::least_samples; }

EchoUncertainty::EchoUncertainty(std::span<const EchoTally> tallies) {
  namespace tuning = echo_tuning;
  const EchoRun& last = tallies.back().run();
  sampling = tuning::standard_errors * last.sampling_error;
  systematic = 0.01;
  total = 1 + std::abs(last.value);
  if (tallies.back().bound() < total) {
    total = tallies.back().bound();
    kind = UncertaintyKind::bound;
  }
}

}  // namespace coset::detail

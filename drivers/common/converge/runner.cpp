#include "runner.hpp"

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/trotter.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <ranges>
#include <thread>
#include <utility>

#include "tuning.hpp"

namespace coset::drivers {
namespace {

using LadderClock = std::chrono::steady_clock;

double seconds_since(LadderClock::time_point start) {
  return std::chrono::duration<double>(LadderClock::now() - start).count();
}

/// Sets a flag after some seconds, or as soon as the caller's own flag is set.
class Alarm {
 public:
  Alarm(double seconds, const std::atomic<bool>* callers)
      : thread_([this, seconds, callers, start = LadderClock::now()] {
          std::unique_lock lock(mutex_);
          while (seconds_since(start) < seconds && (callers == nullptr || !*callers)) {
            const std::chrono::duration<double> nap(std::min(seconds - seconds_since(start), longest_nap));
            if (cancelled_.wait_for(lock, nap, [this] { return is_cancelled_; })) return;
          }
          has_rung_ = true;
        }) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() {
    {
      const std::scoped_lock lock(mutex_);
      is_cancelled_ = true;
    }
    cancelled_.notify_one();
    thread_.join();
  }

  const std::atomic<bool>& flag() const { return has_rung_; }

 private:
  static constexpr double longest_nap = 0.02;

  std::atomic<bool> has_rung_ = false;
  std::mutex mutex_;
  std::condition_variable cancelled_;
  bool is_cancelled_ = false;
  std::thread thread_;
};

void add_step(FinishedRun& run, const StepReport& step, const PauliSum& overlap_strings) {
  const double lost_norm = run.rung.lost_norm();
  const double sensitivity =
      std::min(1.0, tuning::overlap_sensitivity + (tuning::overlap_sensitivity_by_loss * lost_norm));
  run.add({step.value, step.dropped_l1 + std::abs(step.mended), UncertaintyKind::bound}, {});
  for (std::size_t term = 0; term < step.overlaps.size(); ++term) {
    const double factor = std::abs(overlap_strings.coefficient(term));
    run.add({step.overlaps[term].value, factor * step.dropped_l1, UncertaintyKind::bound},
            {factor * sensitivity, factor});
  }
}

bool differ_only_in_cutoff(Rung::Settings a, const Rung::Settings& b) {
  a.cutoff = b.cutoff;
  return a == b;
}

}  // namespace

double Numbers::largest_uncertainty() const {
  if (aimed_at == 0) return HUGE_VAL;
  return std::ranges::max(std::span(all).first(aimed_at) | std::views::transform(&Estimate::uncertainty));
}

void Numbers::forget_uncertainties() {
  for (Estimate& number : all) number.uncertainty = HUGE_VAL;
}

void Numbers::tighten_by(const Numbers& other) {
  for (std::size_t i = 0; i < std::min(all.size(), other.all.size()); ++i) {
    const double reach = std::abs(all[i].value - other.all[i].value) + other.all[i].uncertainty;
    if (reach <= all[i].uncertainty) all[i] = {all[i].value, reach, other.all[i].uncertainty_kind};
  }
}

void FinishedRun::add(const Estimate& number, const Sensitivity& sensitivity) {
  numbers.all.push_back(number);
  sensitivities.push_back(sensitivity);
}

double seconds_since_start(const ConvergeSettings& settings, const PropagateOptions& options) {
  const auto nanoseconds = static_cast<std::uint64_t>(1e9 * seconds_since(settings.began));
  return 1e-9 * static_cast<double>(detail::Ranks::of(options.communicator).most(nanoseconds));
}

Runner::Runner(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
               const PropagateOptions& options, const ConvergeSettings& settings, double deadline,
               double first_deadline)
    : backend_(backend),
      circuit_(circuit),
      observable_{observable},
      options_(options),
      settings_(settings),
      run_options_(options),
      size_(observable),
      deadline_(deadline),
      first_deadline_(first_deadline),
      now_(seconds_since_start(settings, options)) {
  run_options_.uncertainty = false;
  run_options_.on_progress = [this](const Progress& progress) {
    fullness_ = std::max(fullness_, progress.fullness);
    if (options_.on_progress) options_.on_progress(progress);
  };
}

std::variant<const FinishedRun*, Ending> Runner::run(const Rung::Settings& rung, double most_seconds) {
  if (runs_.empty()) most_seconds = first_deadline_ - now_;
  if (most_seconds <= 0) return Ending::time;

  // Where one rank is stopped, the others learn only that it has failed.
  enum Outcome : std::uint8_t { finished, stopped, out_of_memory };
  Outcome outcome = finished;
  FinishedRun run;
  try {
    const Alarm alarm(most_seconds, options_.stop);
    run = propagate(rung, alarm.flag());
  } catch (const RunStopped&) {
    if (options_.stop != nullptr && *options_.stop) throw;
    outcome = stopped;
  } catch (const detail::RankFailed&) {
    outcome = stopped;
  } catch (const MemoryBudgetExceeded&) {
    if (runs_.empty()) throw;
    outcome = out_of_memory;
  }
  // A rank that failed for any other cause has left, and makes this call throw.
  const detail::Ranks& ranks = detail::Ranks::of(options_.communicator);
  const std::uint64_t worst = ranks.most(outcome);
  const double start = std::exchange(now_, seconds_since_start(settings_, options_));
  if (worst != finished) return worst == stopped ? Ending::time : Ending::memory;

  run.seconds = now_ - start;
  // Numbers that are not negative are in the order of their bits.
  run.fullness = std::bit_cast<double>(ranks.most(std::bit_cast<std::uint64_t>(fullness_)));
  for (const FinishedRun& earlier : runs_) {
    if (!differ_only_in_cutoff(earlier.rung.settings, rung)) continue;
    run.rung.change = run.value() - earlier.value();
  }
  return &runs_.emplace_back(std::move(run));
}

FinishedRun Runner::propagate(const Rung::Settings& rung, const std::atomic<bool>& stop) {
  PropagateOptions& options = run_options_;
  options.repeat = rung.repeat;
  options.cutoff = rung.cutoff;
  options.max_weight = rung.max_weight;
  options.max_length = rung.max_length;
  options.max_support = rung.max_support;
  options.rule = rung.rule;
  options.guide_factor = rung.guide_factor;
  options.stop = &stop;
  fullness_ = 0;
  std::optional<Circuit> step;
  if (const std::optional<Evolution>& evolution = settings_.evolution) {
    auto [circuit, repeat] = trotter_circuit(*evolution, circuit_.qubits(), rung.repeat);
    step = std::move(circuit);
    options.repeat = repeat;
  }

  GradientResult result;
  if (settings_.has_gradient()) {
    result = backend_.differentiate(circuit_, observable_[0], options);
  } else {
    result.steps = std::move(backend_.expectation_values(step ? *step : circuit_, observable_, options)[0]);
  }

  FinishedRun run;
  run.rung = {.settings = rung, .steps = std::move(result.steps)};
  const std::vector<StepReport>& steps = run.rung.steps;
  run.inherited_l1 = observable_[0].dropped_l1();
  run.rung.norm_kept = size_.norm_kept(steps.back());
  add_step(run, steps.back(), options.overlap_strings);
  add_gradient(run, result);
  run.numbers.aimed_at = run.numbers.all.size();
  for (const StepReport& earlier : std::span(steps).first(steps.size() - 1)) {
    add_step(run, earlier, options.overlap_strings);
  }
  return run;
}

// The dropped norms do not bound a derivative: at an angle of 0, the terms that carry it have no share in them. So it
// counts as exact only if the run would also have kept any such term beyond rounding.
void Runner::add_gradient(FinishedRun& run, const GradientResult& result) const {
  const Rung::Settings& rung = run.rung.settings;
  const double dropped = run.rung.steps.back().dropped_l1;
  const bool is_exact =
      !rung.limits_strings() && rung.cutoff <= tuning::rounding * size_.l1 && dropped <= tuning::rounding * size_.l1;
  // An angle stands once in each repeat, and the errors from those places add up in part.
  const double places = std::sqrt(rung.repeat);
  const auto add = [&](double derivative, double slope) {
    run.add({derivative, is_exact ? slope * dropped : HUGE_VAL, UncertaintyKind::estimate},
            {slope * places, slope * places * places});
  };
  if (settings_.angle_gradient) {
    for (const double derivative : result.gradient) add(derivative, 1);
  }
  std::vector<double> derivatives(settings_.parameter_gradient.value_or(0));
  std::vector<double> slopes(derivatives.size());
  for (const ChainSlope& entry : settings_.chain) {
    derivatives.at(entry.wanted) += entry.slope * result.parameter_gradient.at(entry.parameter);
    slopes[entry.wanted] = std::hypot(slopes[entry.wanted], entry.slope);
  }
  for (std::size_t i = 0; i < derivatives.size(); ++i) add(derivatives[i], slopes[i]);
}

}  // namespace coset::drivers

#include <coset/core/wording.hpp>
#include <coset/simulation/run/calls.hpp>
#include <coset/simulation/run/echo/echo_estimate.hpp>
#include <coset/simulation/run/echo/echo_ladder.hpp>
#include <coset/simulation/run/echo/tuning.hpp>
#include <coset/simulation/run/run_memory.hpp>
#include <coset/simulation/run/small_runs.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <stdexcept>
#include <utility>
#include <vector>

namespace coset::detail {
namespace {

/// Samples are taken in batches of at most this many, since each is held until it is its turn to be added.
constexpr std::uint64_t most_in_batch = 1 << 16;

struct OutOfTime : std::exception {};

void check_echo_options(const EchoOptions& options) {
  const auto refuse_if = [](bool is_wrong, const char* message) {
    if (is_wrong) throw std::invalid_argument(message);
  };
  refuse_if(!(options.max_seconds >= 0), "max_seconds must be 0 or more");
  refuse_if(!(options.tolerance.value_or(0) >= 0), "tolerance must be 0 or more");
  refuse_if(options.terms.has_value() != options.samples.has_value(), "give both terms and samples, or neither");
  refuse_if(options.terms == 0U || options.samples == 0U, "terms and samples must be at least 1");
  refuse_if(options.terms && options.tolerance, "terms and samples make one run, which cannot aim at a tolerance");
}

class EchoLadder {
 public:
  EchoLadder(const Backend& backend, const Circuit& circuit, const PauliSum& observable, const EchoOptions& options)
      : backend_(backend),
        options_(options),
        plan_(circuit, observable),
        sample_options_{.memory_budget = options.memory_budget, .workspace = &workspace_, .stop = options.stop} {
    sample_options_.memory_budget = RunMemory(backend, sample_options_).terms()->limit();
  }

  EchoResult run() {
    if (plan_.start.empty()) return {.uncertainty_kind = UncertaintyKind::bound, .runs = {}};
    if (options_.terms) {
      tallies_.emplace_back(*options_.terms);
      add_samples(1);
      while (!tallies_[0].is_certain() && top().samples < *options_.samples) {
        add_samples(*options_.samples - top().samples);
      }
    } else {
      climb();
    }
    return result();
  }

 private:
  using Clock = std::chrono::steady_clock;

  double seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }
  double seconds_left() const { return options_.max_seconds - seconds(); }
  const EchoRun& top() const { return tallies_.back().run(); }
  double seconds_per_sample() const { return top().seconds / static_cast<double>(top().samples); }

  /// The run with the highest limit gets more samples until they are no longer what it lacks most, and then the next
  /// one begins.
  void climb() {
    tallies_.emplace_back(std::max<std::uint64_t>(echo_tuning::first_terms, plan_.start.size()));
    add_samples(1);
    deadline_ = std::min(echo_tuning::search_time * options_.max_seconds, echo_tuning::search_seconds) + seconds();
    skip_to_certain_run();
    deadline_ = options_.max_seconds;
    for (bool may_rise = true;;) {
      try {
        if (!take_next_step(may_rise)) break;
      } catch (const OutOfTime&) {
        break;
      } catch (const MemoryBudgetExceeded&) {
        if (tallies_.size() == 1) break;
        tallies_.pop_back();
        may_rise = false;
      }
    }
    if (tallies_.size() > 1 && !tallies_.back().is_telling()) tallies_.pop_back();
  }

  /// A small problem needs no sampling. If one sample of each run soon comes to a limit that the sum does not outgrow,
  /// the ladder starts from there.
  void skip_to_certain_run() {
    try {
      while (!tallies_.back().is_certain()) begin_next_run();
      tallies_.erase(tallies_.begin(), tallies_.end() - 1);
    } catch (const OutOfTime&) {
      tallies_.erase(tallies_.begin() + 1, tallies_.end());
    } catch (const MemoryBudgetExceeded&) {
      tallies_.erase(tallies_.begin() + 1, tallies_.end());
    }
  }

  void begin_next_run() {
    tallies_.emplace_back(top().terms * echo_tuning::growth);
    add_samples(1);
  }

  /// Returns whether there was anything left to do.
  bool take_next_step(bool may_rise) {
    if (!tallies_.back().is_telling()) {
      add_samples(echo_tuning::least_samples - top().samples);
      return true;
    }
    const EchoUncertainty uncertainty(tallies_, plan_.typical_sine);
    const double enough = std::max(options_.tolerance.value_or(0) / plan_.squared_norm, echo_tuning::rounding);
    if (uncertainty.total <= enough) return false;

    const bool lacks_samples =
        uncertainty.sampling > echo_tuning::sampling_share * std::max(uncertainty.systematic, enough);
    const bool has_had_its_time = top().seconds > echo_tuning::run_time * seconds_left();
    const bool could_be_enough =
        uncertainty.kind == UncertaintyKind::estimate && uncertainty.systematic < echo_tuning::tolerance_share * enough;
    if (may_rise && !could_be_enough && (!lacks_samples || has_had_its_time) && can_afford_next_run(uncertainty)) {
      begin_next_run();
      return true;
    }
    const double affordable = echo_tuning::planned_time * seconds_left() / seconds_per_sample();
    const bool is_idle = uncertainty.sampling <= echo_tuning::idle_sampling_share * uncertainty.systematic;
    if (affordable < 1 || is_idle) return false;
    add_samples(static_cast<std::uint64_t>(std::min(affordable, static_cast<double>(top().samples))));
    return true;
  }

  /// Whether the time that is left gives the next run so many samples that their error does not undo its gain.
  bool can_afford_next_run(const EchoUncertainty& uncertainty) const {
    if (top().terms > echo_tuning::most_terms / echo_tuning::growth) return false;
    if (tallies_.back().is_certain()) return true;
    const double samples = seconds_left() / (echo_tuning::time_growth * seconds_per_sample());
    const double sampling = uncertainty.sampling * std::sqrt(static_cast<double>(top().samples) / samples);
    return samples >= 2 * echo_tuning::least_samples &&
           (tallies_.size() <= echo_tuning::trend_runs ||
            sampling <= echo_tuning::last_sampling_share * uncertainty.systematic);
  }

  /// Gives the last run up to this many more. Those that end in time count, even if this throws.
  void add_samples(std::uint64_t count) {
    EchoTally& tally = tallies_.back();
    const EchoSampler sampler(plan_, top().terms, options_.seed);
    const std::uint64_t first = top().samples;
    std::vector<EchoSample> samples(std::min(count, most_in_batch));
    const auto take = [&](std::size_t at, const Backend& backend, const PropagateOptions& options) {
      const EchoSample& sample = samples[at] = sampler.take(first + at, backend, options, [this] { check_end(); });
      return RunList::Reports{
          {.terms = sample.most_terms, .peak_bytes = sample.peak_bytes, .meetings = sample.meetings}};
    };
    double last = seconds();
    const auto add = [&](std::size_t at, const RunList::Reports&) {
      tally.add(samples[at]);
      const double now = seconds();
      tally.add_seconds(now - std::exchange(last, now));
    };
    try {
      make_runs(backend_, sample_options_,
                {samples.size(), [&](std::size_t at) { return take(at, backend_, sample_options_); }, take, add});
    } catch (const BudgetReached&) {
      throw MemoryBudgetExceeded("a sample of the echo does not fit in the memory budget of " +
                                     size_text(sample_options_.memory_budget.value_or(0)),
                                 {}, 0);
    }
    if (options_.on_run) options_.on_run(scaled(top()));
  }

  void check_end() const {
    if (options_.stop != nullptr && *options_.stop) throw RunStopped("the run was stopped");
    if (seconds() >= deadline_) throw OutOfTime();
  }

  /// A run as it is for the observable that was given.
  EchoRun scaled(EchoRun run) const {
    for (double* number : {&run.value, &run.sampling_error, &run.interference}) *number *= plan_.squared_norm;
    return run;
  }

  EchoResult result() const {
    const EchoUncertainty uncertainty(tallies_, plan_.typical_sine);
    EchoResult result{.value = scaled(top()).value,
                      .uncertainty = uncertainty.total * plan_.squared_norm,
                      .uncertainty_kind = uncertainty.kind,
                      .runs = {},
                      .rotations = plan_.half.size(),
                      .kick_rotations = plan_.kick_rotations(),
                      .seconds = seconds()};
    for (const EchoTally& tally : tallies_) result.runs.push_back(scaled(tally.run()));
    return result;
  }

  Clock::time_point began_ = Clock::now();
  const Backend& backend_;
  const EchoOptions& options_;
  EchoPlan plan_;
  PropagateWorkspace workspace_;
  PropagateOptions sample_options_;
  std::vector<EchoTally> tallies_;
  double deadline_ = HUGE_VAL;  // in seconds from the start
};

}  // namespace

EchoResult run_echo(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                    const EchoOptions& options) {
  check_echo_options(options);
  check_run(circuit, {&observable, 1}, {.memory_budget = options.memory_budget});
  return EchoLadder(backend, circuit, observable, options).run();
}

}  // namespace coset::detail

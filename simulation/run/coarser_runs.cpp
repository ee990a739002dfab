#include <coset/simulation/run/coarser_runs.hpp>
#include <coset/simulation/run/error_estimate.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace coset::detail {
namespace {

// Work is given as a share of the run's own. The far run comes first, and tells how fast work grows.
constexpr double far_work = 1.0 / 70;
constexpr double near_work = 1.0 / 14;
/// A run with less work is too rough to be evidence, unless there is no other.
constexpr double least_work = 1.0 / 1000;
/// A run with this much work will do as the near one.
constexpr double enough_work = 1.0 / 28;
constexpr double most_work_of_first = 1.0 / 14;
constexpr double most_work_in_all = 1.0 / 6;
constexpr int most_tries = 4;
constexpr double least_cutoff_factor = 1.5;

struct TooMuchWork : std::runtime_error {
  TooMuchWork() : std::runtime_error("a coarser run took too much work") {}
};

/// Chooses the cutoffs of the coarser runs from the work of those before. It works with the logarithms of both, in
/// which work rises with a slope that mostly falls as the cutoff does. All its inputs are the same on every back end.
class CutoffSearch {
 public:
  /// At the cutoff `top`, nothing is left.
  CutoffSearch(double cutoff, double top, double work)
      : top_(std::log(top)), own_(std::min(std::log(cutoff), top_)), work_(std::log(work)), too_low_(own_) {}

  double next(double share) const {
    if (!finest_) {
      const double slope = 0.7 * std::max(work_, 1.0) / std::max(top_ - own_, 1.0);
      const double guess = too_low_ > own_ ? top_ : own_ - std::log(share) / slope;
      return std::exp(std::min(guess, std::lerp(too_low_, top_, too_low_ > own_ ? 0.6 : 0.75)));
    }
    // Where the run's own work has levelled off, the slope up to it would be too low.
    const auto [cutoff, work] = *finest_;
    const double slope =
        std::max((work_ - work) / std::max(cutoff - own_, 0.1), 0.45 * work / std::max(top_ - cutoff, 1.0));
    const double guess = cutoff - (work_ + std::log(share) - work) / std::max(slope, 0.1);
    return std::exp(std::max(guess, too_low_ > own_ ? std::midpoint(too_low_, cutoff) : own_));
  }

  void finished(double cutoff, double work) {
    if (!finest_ || std::log1p(work) >= finest_->second) finest_ = {std::log(cutoff), std::log1p(work)};
  }
  void gave_up(double cutoff) { too_low_ = std::max(too_low_, std::log(cutoff)); }

 private:
  double top_;
  double own_;
  double work_;
  double too_low_;
  std::optional<std::pair<double, double>> finest_;
};

/// Returns the reports of a run, or none if it takes more than `most_meetings` or outgrows the memory.
std::vector<StepReport> try_run(const RunInputs& inputs, const PropagateOptions& options, double most_meetings,
                                const std::function<void()>& before_pass) {
  const auto check = [&](std::uint64_t meetings) {
    if (static_cast<double>(meetings) > most_meetings) throw TooMuchWork();
    if (before_pass) before_pass();
  };
  const std::uint64_t held = inputs.memory.held();
  std::vector<StepReport> steps;
  try {
    Run run(inputs.backend, inputs.plan, inputs.observable, options, inputs.memory, Run::Clock::now(),
            {.is_second_run = true, .before_pass = check, .interrupted_by = &inputs.options});
    Ranks::of(options.communicator).together([&] { run.go_forward(); });
    if (static_cast<double>(run.steps().back().meetings) <= most_meetings) steps = run.steps();
  } catch (const TooMuchWork&) {     // NOLINT(bugprone-empty-catch)
  } catch (const TraceLost&) {       // NOLINT(bugprone-empty-catch)
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  }
  inputs.memory.hold(held);
  return steps;
}

/// The cutoff that does about what all the limits of a run did together.
double effective_cutoff(const PropagateOptions& options, const StepReport& last, double largest) {
  const bool has_limits = Rule::of(options).tests_strings() || options.max_terms;
  const double typical = has_limits && options.rule == TruncationRule::plain ? typical_drop(last) : 0;
  return std::max({last.cutoff, typical, 1e-12 * largest});
}

std::optional<std::size_t> lowered_limit(std::optional<std::size_t> limit, std::size_t by) {
  return limit ? std::optional(*limit - std::min(*limit, by)) : limit;
}

/// Returns the reports of each coarser run, by falling work.
std::vector<std::vector<StepReport>> run_coarser(const RunInputs& inputs, const std::vector<StepReport>& steps,
                                                 double largest, const std::function<void()>& before_pass) {
  const PropagateOptions& own = inputs.options;
  PropagateOptions options = own;
  if (own.rule == TruncationRule::plain) options.repeat = steps.size();
  if (own.max_terms) options.max_terms = divide_up<std::uint64_t>(*own.max_terms, 2);
  options.uncertainty = false;
  options.checkpoint = nullptr;
  options.on_sum = nullptr;
  if (own.on_progress) {
    options.on_progress = [&](const Progress& progress) {
      own.on_progress({options.repeat, static_cast<double>(options.repeat) / static_cast<double>(own.repeat),
                       steps.back().terms, progress.fullness});
    };
  }

  const auto work = static_cast<double>(steps.back().meetings);
  CutoffSearch search(effective_cutoff(own, steps.back(), largest), largest, work);
  std::vector<std::vector<StepReport>> runs;
  const auto share_of = [&](const std::vector<StepReport>& run) {
    return static_cast<double>(run.back().meetings) / work;
  };
  double left = most_work_in_all;
  for (int tries = 0; tries < most_tries && left >= far_work; ++tries) {
    const bool has_far = !runs.empty() && share_of(runs.back()) < enough_work && share_of(runs[0]) >= least_work;
    const bool has_near = !runs.empty() && share_of(runs[0]) >= enough_work;
    if (has_far && has_near) break;
    options.cutoff = std::max(search.next(has_far ? std::min(near_work, left / 1.5) : far_work),
                              least_cutoff_factor * steps.back().cutoff);
    options.max_weight = lowered_limit(own.max_weight, has_far ? 1 : 2);
    options.max_length = lowered_limit(own.max_length, 2);  // Lengths are even as a rule.
    options.max_support = lowered_limit(own.max_support, has_far ? 1 : 2);

    const double most = has_far ? left : std::min(left, most_work_of_first);
    std::vector<StepReport> run = try_run(inputs, options, most * work, before_pass);
    left -= run.empty() ? most : share_of(run);
    if (run.empty()) {
      search.gave_up(options.cutoff);
      continue;
    }
    search.finished(options.cutoff, static_cast<double>(run.back().meetings));
    runs.insert(std::ranges::upper_bound(runs, share_of(run), std::greater(), share_of), std::move(run));
    if (has_far) break;
  }
  while (runs.size() > 1 && share_of(runs.back()) < least_work) runs.pop_back();
  return runs;
}

}  // namespace

bool needs_estimate(const PauliSum& observable, const PropagateOptions& options, std::span<const StepReport> steps) {
  if (!options.uncertainty || steps.empty() || steps.back().meetings == 0) return false;
  const double dropped = steps.back().dropped_l1 - observable.dropped_l1();
  return dropped > 0 && dropped > negligible_bound * ObservableSize(observable).l1;
}

void estimate_uncertainty(const RunInputs& inputs, std::vector<StepReport>& steps,
                          const std::function<void()>& before_pass) {
  if (!needs_estimate(inputs.observable, inputs.options, steps)) return;
  const ObservableSize size(inputs.observable);
  const Run::Clock::time_point began = Run::Clock::now();
  const std::vector<std::vector<StepReport>> coarser =
      run_coarser(inputs, steps, inputs.plan.is_thermal() ? 1 : size.largest, before_pass);
  if (coarser.empty()) return;
  ErrorEstimate(size, inputs.plan, inputs.observable, inputs.options).apply(steps, coarser);

  StepReport& last = steps.back();
  const double seconds = std::chrono::duration<double>(Run::Clock::now() - began).count();
  // Numbers that are not negative are in the order of their bits.
  last.seconds += bit_cast<double>(Ranks::of(inputs.options.communicator).most(bit_cast<Word>(seconds)));
  for (const std::vector<StepReport>& run : coarser) last.peak_bytes = std::max(last.peak_bytes, run.back().peak_bytes);
}

std::vector<StepReport> finish_with_uncertainty(const RunInputs& inputs, std::optional<Run>& run, bool keeps_sum) {
  try {
    run->within_budget([&] { run->go_forward(); });
  } catch (const MemoryBudgetExceeded& stop) {
    run.reset();
    std::vector<StepReport> steps = stop.steps();
    // Where no cutoff helps, the reports themselves have filled the memory.
    if (stop.suggested_cutoff() > 0) estimate_uncertainty(inputs, steps);
    throw MemoryBudgetExceeded(stop.what(), std::move(steps), stop.suggested_cutoff());
  }
  std::vector<StepReport> steps = run->steps();
  run->last_sum().store().release_scratch();
  if (!keeps_sum && inputs.options.checkpoint == nullptr) run.reset();
  estimate_uncertainty(inputs, steps, [&] {
    if (run) run->save_end_if_asked();
  });
  return steps;
}

}  // namespace coset::detail

#include <coset/simulation/engine/cutoff_advice.hpp>
#include <coset/simulation/engine/run.hpp>
#include <coset/simulation/engine/run_checks.hpp>
#include <coset/simulation/engine/start.hpp>
#include <coset/simulation/engine/windowed_sum.hpp>
#include <coset/simulation/plan/lowering.hpp>

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <sstream>
#include <utility>

namespace coset {

MemoryBudgetExceeded::MemoryBudgetExceeded(const std::string& message, std::vector<StepReport> steps,
                                           double suggested_cutoff)
    : std::runtime_error(message), steps_(std::move(steps)), suggested_cutoff_(suggested_cutoff) {}

namespace detail {
namespace {

using Clock = std::chrono::steady_clock;

std::string describe_bytes(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit < 4; ++unit) size /= 1024;
  std::ostringstream text;
  text << std::fixed << std::setprecision(unit == 0 ? 0 : 1) << size << ' '
       << std::array{"bytes", "KiB", "MiB", "GiB", "TiB"}[unit];
  return text.str();
}

class Run {
 public:
  Run(const Backend& backend, const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options,
      const EngineOverrides& overrides)
      : circuit_(circuit),
        options_(options),
        start_(observable, options),
        segments_(fold_cliffords(lower(circuit, numbering_), start_.truncation.limits_weight())),
        sum_(make_store(backend, overrides), numbering_,
             overrides.window_gates == 0 ? most_window_gates : std::min(overrides.window_gates, most_window_gates)) {}

  PropagateResult finish() && {
    try {
      sum_.load(start_.terms);
      while (steps_.size() < options_.repeat) apply_circuit();
    } catch (const std::bad_alloc&) {
      throw out_of_memory();
    }
    const StepReport last = steps_.back();
    return {last, std::move(steps_), PropagatedSum(std::move(sum_).finish())};
  }

 private:
  std::unique_ptr<TermStore> make_store(const Backend& backend, const EngineOverrides& overrides) {
    for (std::size_t term = 0; term < start_.terms.size(); ++term) {
      for (const PauliFactor factor : start_.terms.string(term)) numbering_.number(factor.qubit);
    }
    const std::uint64_t budget = options_.memory_budget ? *options_.memory_budget : backend.free_bytes() / 5 * 4;
    return backend.make_store({start_.truncation, budget, KeyLayout::words_for(numbering_.size()), overrides.room});
  }

  void apply_circuit() {
    gates_done_ = 0;
    for (const Segment& segment : segments_) {
      for (std::span<const Rotation> left = segment.rotations; !left.empty();) {
        gates_done_ = circuit_.size() - 1 - left.front().source;
        terms_ = sum_.store().size();
        if (options_.on_progress) call_back(options_.on_progress, Progress{steps_.size(), fraction(), terms_});
        left = left.subspan(sum_.apply_next_window(left));
      }
      sum_.apply_clifford(segment);
    }
    gates_done_ = 0;
    terms_ = sum_.store().size();

    StepReport report{.value = sum_.value(options_.state), .terms = terms_, .peak_bytes = sum_.store().budget().peak()};
    start_.report_dropped(sum_.store().dropped(), report);
    report.seconds = std::chrono::duration<double>(Clock::now() - began_).count();
    steps_.push_back(report);
    if (options_.on_progress) call_back(options_.on_progress, Progress{steps_.size(), fraction(), terms_});
    if (options_.on_step) call_back(options_.on_step, report);
  }

  /// Calls the caller's function with the clock stopped.
  template <class Callback, class Argument>
  void call_back(const Callback& callback, const Argument& argument) {
    const Clock::time_point paused = Clock::now();
    callback(argument);
    began_ += Clock::now() - paused;
  }

  double fraction() const {
    const double of_repeat =
        static_cast<double>(gates_done_) / static_cast<double>(std::max<std::size_t>(1, circuit_.size()));
    return (static_cast<double>(steps_.size()) + of_repeat) / static_cast<double>(options_.repeat);
  }

  MemoryBudgetExceeded out_of_memory() const {
    const double cutoff = advise_cutoff(sum_.store(), options_.cutoff, start_.norm, fraction());
    std::ostringstream text;
    text << "the sum outgrew the memory budget of " << describe_bytes(sum_.store().budget().limit());
    if (options_.repeat > 1) text << " in step " << steps_.size() + 1 << " of " << options_.repeat;
    text << ", with " << terms_ << (terms_ == 1 ? " term" : " terms") << " and " << static_cast<int>(100 * fraction())
         << "% of the gates done. Deep circuits make more terms than any machine holds, so small ones must be dropped: "
         << "the cutoff was " << options_.cutoff << ", and " << cutoff << " should fit. Try that, then lower it for as "
         << "long as the value still changes.";
    return {text.str(), steps_, cutoff};
  }

  Clock::time_point began_ = Clock::now();
  const Circuit& circuit_;
  const PropagateOptions& options_;
  Start start_;
  QubitNumbering numbering_;
  std::vector<Segment> segments_;
  WindowedSum sum_;

  std::vector<StepReport> steps_;
  std::size_t gates_done_ = 0;  // in this repeat, as they were written
  std::uint64_t terms_ = start_.terms.size();
};

}  // namespace

PropagateResult run_propagation(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                                const PropagateOptions& options, const EngineOverrides& overrides) {
  check_run(circuit, observable, options);
  return Run(backend, circuit, observable, options, overrides).finish();
}

}  // namespace detail
}  // namespace coset

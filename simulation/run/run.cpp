#include <coset/core/wording.hpp>
#include <coset/simulation/distributed/totals.hpp>
#include <coset/simulation/run/going_on.hpp>
#include <coset/simulation/run/run.hpp>
#include <coset/simulation/store/memory_budget.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace coset {

MemoryBudgetExceeded::MemoryBudgetExceeded(const std::string& message, std::vector<StepReport> steps,
                                           double suggested_cutoff)
    : std::runtime_error(message), steps_(std::move(steps)), suggested_cutoff_(suggested_cutoff) {}

namespace detail {
namespace {

/// Returns a numbering that also has the qubits of the start's terms, unless this one has them all, and those of the
/// sum that the run goes on from.
std::optional<QubitNumbering> with_qubits_of(const Start& start, const StoredSum* earlier,
                                             const QubitNumbering& numbering) {
  const PauliSum& terms = start.terms;
  std::optional<QubitNumbering> wider;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (const PauliFactor factor : terms.string(term)) {
      if (!numbering.has(factor.qubit)) (wider ? *wider : wider.emplace(numbering)).number(factor.qubit);
    }
  }
  if (earlier != nullptr && start.rule.limits.kind != StringLimits::Kind::fermionic)
    number_slots_of(*earlier, wider ? *wider : wider.emplace(numbering));
  return wider;
}

bool is_interrupted(const PropagateOptions& options) {
  return (options.stop != nullptr && *options.stop) ||
         (options.checkpoint != nullptr && options.checkpoint->is_asked_to_stop());
}

}  // namespace

// The result, the caller and each coarser run have a copy of the reports.
std::uint64_t bytes_per_step(const PropagateOptions& options, std::size_t qubits) {
  const std::uint64_t overlaps = options.overlap_strings.size() + (options.otoc != Otoc::none ? qubits : 0);
  constexpr std::uint64_t allocator_bytes = 32;
  return 3 * (sizeof(StepReport) + allocator_bytes + overlaps * sizeof(Overlap));
}

Run::Run(const Backend& backend, const RunPlan& plan, const PauliSum& observable, const PropagateOptions& options,
         RunMemory& memory, Clock::time_point began, Reporting reporting)
    : began_(began),
      backend_(backend),
      plan_(plan),
      observable_(observable),
      options_(options),
      ranks_(Ranks::of(options.communicator)),
      memory_(memory),
      reporting_(std::move(reporting)),
      start_(observable, options, plan),
      wider_numbering_(with_qubits_of(start_, options.earlier_sum, plan.numbering)),
      numbering_(wider_numbering_ ? *wider_numbering_ : plan.numbering),
      // A preparation or a correlator acts on a copy of the sum, so each has half of the budget.
      settings_{start_.rule,
                ranks_.least(memory.terms()->left()) / (plan.prepare || !plan.correlator.empty() ? 2 : 1),
                KeyLayout::words_for(numbering_.size()),
                backend.overrides.room,
                plan.differentiates,
                options.raise_cutoff,
                BlockCache::of(options.workspace),
                memory.terms(),
                [by = reporting_.interrupted_by != nullptr ? reporting_.interrupted_by : &options] {
                  return is_interrupted(*by);
                },
                plan.symmetry.has_value()},
      sum_(backend, settings_, numbering_, options) {
  if (options.uncertainty) size_.emplace(observable);
}

void Run::go_forward(const BeforeStage& before_stage) {
  if (!plan_.pieces.empty()) return go_forward_in_pieces();
  const std::uint64_t guidance_bytes =
      start_.rule.is_guided ? Guidance::bytes_for(plan_, numbering_.size(), options_.repeat) : 0;
  if (start_.rule.is_guided) {
    memory_.hold(memory_.held() + guidance_bytes);
    guidance_.emplace(plan_, numbering_, options_);
  }
  std::optional<GatePosition> resumed = resume();
  if (const StoredSum* const earlier = options_.earlier_sum) {
    sum_.load(layout_of_slots(*earlier, numbering_, start_.rule.limits), *earlier);
  } else if (!resumed) {
    sum_.load(start_);
  }
  const HeldWords table = plan_.symmetry ? sum_.store().hold(plan_.symmetry->words(), *memory_.terms()) : nullptr;
  for (std::size_t repeat = steps_.size(); repeat < options_.repeat; ++repeat) {
    // The observable comes merged, and so does a sum that was saved within a repeat.
    if (plan_.symmetry && repeat > 0 && !resumed) sum_.merge_images(plan_.symmetry->table_at(table.get()));
    apply(plan_.step_of(repeat), sum_, repeat, before_stage, std::exchange(resumed, {}).value_or(GatePosition{}));
    const std::optional<double> log_growth = plan_.is_thermal() ? std::optional(normalize()) : std::nullopt;
    terms_ = sum_.store().size();
    std::vector<Overlap> correlator = find_correlator();
    if (plan_.prepare && is_reported(repeat)) {
      prepared_.emplace(backend_, settings_, numbering_, options_).load(sum_);
      apply(*plan_.prepare, *prepared_, 0, repeat + 1 == options_.repeat ? before_stage : nullptr);
    }
    gates_done_ = 0;
    add_report(std::move(correlator), log_growth);
    measure_last_step();
    if (repeat + 1 < options_.repeat || !plan_.differentiates) prepared_.reset();
    report_step();
  }
  guidance_.reset();
  memory_.hold(memory_.held() - guidance_bytes);
}

std::vector<StepReport> Run::steps() const {
  if (!start_.rule.is_guided) return {steps_.begin(), steps_.end()};
  return steps_.size() == options_.repeat ? std::vector{steps_.back()} : std::vector<StepReport>();
}

void Run::apply(const CircuitPlan& circuit, WindowedSum& sum, std::size_t repeat, const BeforeStage& before_stage,
                GatePosition from) {
  // While a copy goes through the preparation, the sum itself waits at the end of its repeat.
  const bool is_step = &sum == &sum_;
  if (guidance_) {
    guidance_->begin(is_step ? repeat : options_.repeat);
    sum.set_guidance(&*guidance_);
  }
  bool met_window = false;
  for (const Stage& stage : circuit.stages) {
    if (before_stage) before_stage(sum);
    const auto on_window = [&](const Segment& segment, std::size_t operation) {
      met_window = true;
      if (is_step) gates_done_ = circuit.written_gates - 1 - segment.operations[operation].source;
      terms_ = sum.store().size();
      report_forward_progress();
      if (reporting_.before_pass) reporting_.before_pass(sum.dropped().meetings);
      save_if_asked(steps_.size(), [&] {
        const auto index = static_cast<std::size_t>(&segment - stage.forward.data());
        return is_step ? GatePosition::before(circuit, index, operation)
                       : GatePosition::end_of(plan_.step_of(steps_.size()));
      });
    };
    sum.apply(std::span(stage.forward).subspan(from.segment), on_window, {}, from.operation);
  }
  if (!met_window && is_step) save_if_asked(steps_.size(), [&] { return GatePosition::end_of(circuit); });
  sum.limit_terms();
}

void Run::measure_last_step() {
  if (prepared_) add_traffic(traffic_, prepared_->store().take_traffic());
  add_traffic(traffic_, sum_.store().take_traffic());
  StepReport& last = steps_.back();
  last.peak_bytes = memory_.terms()->peak();
  last.seconds = std::chrono::duration<double>(Clock::now() - began_).count();
  last.exchange = traffic_;
  if (ranks_.size() > 1) last.exchange.fullest_rank = sum_.store().own_size();
  combine_measurements(ranks_, last);
  // An earlier one is more only in a run that was resumed.
  if (steps_.size() > 1) last.peak_bytes = std::max(last.peak_bytes, steps_[steps_.size() - 2].peak_bytes);
}

void Run::report_progress(double fraction, std::uint64_t terms) {
  const std::size_t steps = reporting_.is_second_run ? options_.repeat : steps_.size();
  if (options_.on_progress)
    with_clock_stopped([&] { options_.on_progress({steps, fraction, terms, last_sum().store().fullness()}); });
  if (options_.stop != nullptr && *options_.stop) throw RunStopped("the run was stopped");
}

void Run::report_forward_progress() {
  report_progress(std::lerp(reporting_.first_fraction, reporting_.last_fraction, fraction()), terms_);
}

void Run::report_step() {
  report_forward_progress();
  if (!is_reported(steps_.size() - 1)) return;
  if (options_.on_step && !reporting_.is_second_run) with_clock_stopped([&] { options_.on_step(steps_.back()); });
  if (!options_.on_sum) return;
  const auto stored = std::make_shared<StoredSum>(sum_.stored());
  stored->history = {nullptr, steps_.back().dropped_l1, steps_.back().dropped_l2};
  const auto expire = [](StoredSum* sum) { sum->expire(); };
  const std::unique_ptr<StoredSum, decltype(expire)> lease(stored.get(), expire);
  with_clock_stopped([&] { options_.on_sum(steps_.back(), as_propagated_sum(stored)); });
}

double Run::fraction() const {
  const double of_repeat =
      static_cast<double>(gates_done_) / static_cast<double>(std::max<std::size_t>(1, plan_.step.written_gates));
  return (static_cast<double>(steps_.size()) + of_repeat) / static_cast<double>(options_.repeat);
}

MemoryBudgetExceeded Run::out_of_memory() {
  if (steps_.size() * bytes_per_step(options_, plan_.qubits) >
      std::max(memory_.host().limit() / 2, RunMemory::uncounted_bytes)) {
    return {fmt::format("the reports of {} fill {}. No cutoff helps: give a larger budget, or put more gates into each "
                        "of fewer steps.",
                        counted(steps_.size(), "step"), memory_.describe_budget()),
            steps(), 0};
  }
  const double cutoff = advise_cutoff(last_sum().store(), options_.cutoff, start_.norm, fraction());
  std::string place = " on the gradient's way back";
  if (steps_.size() < options_.repeat) {
    place = options_.repeat > 1 ? fmt::format(" in step {} of {}", steps_.size() + 1, options_.repeat) : "";
    place +=
        fmt::format(", with {} and {}% of the gates done", counted(terms_, "term"), static_cast<int>(100 * fraction()));
  }
  return {
      fmt::format("the sum{} outgrew {}{}. Deep circuits make more terms than any machine holds, so small ones must be "
                  "dropped: the cutoff was {:g}, and {:g} should fit. Try that, then lower it for as long as the value "
                  "still changes.",
                  plan_.differentiates ? ", with what a gradient adds to it," : "", memory_.describe_budget(), place,
                  options_.cutoff, cutoff),
      steps(), cutoff};
}

}  // namespace detail
}  // namespace coset

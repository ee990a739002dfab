// Reverse mode. The sum goes forward with Differentials for coefficients, each term takes its string's expectation
// value as its adjoint, and every gate is then undone on all three numbers. A rotation's derivative is a sum over its
// pairs of partners, which the back ends add up as they turn them.

#include <coset/simulation/distributed/totals.hpp>
#include <coset/simulation/run/calls.hpp>
#include <coset/simulation/run/run.hpp>
#include <coset/simulation/run/run_identity.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace coset::detail {
namespace {

/// What was dropped on the way forward leaves errors of about the cutoff where terms should vanish on the way back.
/// Keeping those costs time and adds no accuracy.
constexpr double cutoff_factor_on_the_way_back = 2;
/// Undoing a gate leaves rounding where a term should vanish. This share of the norm is over that.
constexpr double least_cutoff_on_the_way_back = 0x1p-48;
/// Terms count as of like size if their coefficients differ by up to this power of two.
constexpr int bits_of_like_size = 24;
/// The share of the progress that a run for the value alone stands for.
constexpr double share_without_gradient = 0.25;

using Format = RowFormat<Differential, 0>;

/// A copy of a sum in host memory. Each rank copies the terms whose keys it owns, so it can find them again.
struct HostCopy {
  HostCopy(TermStore& store, MemoryBudget& budget, HostExecution::Allocate allocate) : format(store.key_words()) {
    store.send_to_owners();
    const std::uint64_t words = store.own_size() * format.row_words();
    claim = budget.claim(words * sizeof(Word) + sizeof(HostCopy));
    memory = allocate("coset::gradient_copy", words * sizeof(Word), alignof(Word));
    rows = {reinterpret_cast<Word*>(memory.get()), words};
    store.visit_rows([at = rows.data()](std::span<const Word> some) mutable { at = std::ranges::copy(some, at).out; });
  }

  /// Replaces the values and tangents in `store` by these. Terms that are not among these keep their adjoints if
  /// `keeps_others`, and otherwise go.
  void restore(TermStore& store, bool keeps_others, MemoryBudget& budget) const {
    store.send_to_owners();
    const Format wide(store.key_words());
    const std::uint64_t terms = rows.size() / format.row_words();
    const std::uint64_t most_others = keeps_others ? store.own_size() : 0;
    const std::uint64_t index_words = 4 * terms;
    const MemoryBudget::Claim scratch =
        budget.claim(((terms + most_others) * wide.row_words() + index_words) * sizeof(Word));
    std::vector<Word> joined;
    joined.reserve(terms * wide.row_words());
    for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
      joined.insert(joined.end(), &rows[at], &rows[at] + format.key_words());
      joined.resize(joined.size() + wide.row_words() - format.key_words());
      wide.set_coefficient(&*(joined.end() - wide.row_words()), format.coefficient(&rows[at]));
    }

    const HostKeyIndex index(joined, wide.key_words(), wide.row_words());
    std::vector<Word> others;
    others.reserve(most_others * wide.row_words());
    store.visit_rows([&](std::span<const Word> some) {
      for (std::size_t at = 0; at < some.size(); at += wide.row_words()) {
        const double adjoint = wide.coefficient(&some[at]).adjoint;
        if (const std::uint64_t found = index.view().find(&some[at]); found != KeyIndex::none) {
          Word* const row = &joined[found * wide.row_words()];
          Differential saved = wide.coefficient(row);
          saved.adjoint = adjoint;
          wide.set_coefficient(row, saved);
        } else if (keeps_others && adjoint != 0) {
          others.insert(others.end(), &some[at], &some[at] + wide.row_words());
          wide.set_coefficient(&*(others.end() - wide.row_words()), {0, 0, adjoint});
        }
      }
    });
    store.clear();
    store.append(joined);
    store.append(others);
  }

  Format format;
  MemoryBudget::Claim claim;
  HostBytes memory;
  std::span<Word> rows;
};

class WayBack {
 public:
  /// Progress goes on from `fraction`.
  WayBack(Run& run, const PropagateOptions& options, RunMemory& memory, double fraction)
      : run_(run), options_(options), memory_(memory), fraction_(fraction) {}

  void save(const WindowedSum& sum, HostExecution::Allocate allocate) {
    copies_.emplace_back(sum.store(), memory_.host(), allocate);
  }

  void begin() {
    WindowedSum& sum = run_.last_sum();
    sum.store().seed_adjoints(sum.stored().on_slots(options_.state));
    sum.set_cutoff(
        std::max(cutoff_factor_on_the_way_back * options_.cutoff, least_cutoff_on_the_way_back * run_.start().norm));
  }

  /// Undoes `plan_of(repeat)` for all repeats of a circuit, and appends its derivatives. Progress goes on to
  /// `last_fraction`.
  void undo(const std::function<const CircuitPlan&(std::size_t)>& plan_of, std::size_t repeats, double last_fraction,
            GradientResult& result) {
    std::vector<double> gradient(plan_of(0).gradient_entries);
    const double share = (last_fraction - fraction_) / static_cast<double>(repeats);
    for (std::size_t repeat = repeats; repeat-- > 0; fraction_ += share) {
      const CircuitPlan& circuit = plan_of(repeat);
      const std::vector<std::uint64_t> slopes = undo_once(circuit, circuit.keeps_copies(repeat), share);
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        const auto& [angle, first_entry] = circuit.varying_angles[i];
        const double slope = static_cast<double>(static_cast<std::int64_t>(slopes[i])) / run_.start().rule.slope_scale;
        for (std::size_t own = 0; own < angle.slopes.size(); ++own) {
          if (angle.slopes[own] != 0) gradient[first_entry + own] += angle.slopes[own] * slope;
        }
      }
    }
    std::vector<double> by_parameter(plan_of(0).parameters);
    for (const auto [entry, parameter, slope] : plan_of(0).parameter_uses)
      by_parameter[parameter] += slope * gradient[entry];
    result.gradient.insert(result.gradient.end(), gradient.begin(), gradient.end());
    result.parameter_gradient.insert(result.parameter_gradient.end(), by_parameter.begin(), by_parameter.end());
  }

 private:
  std::vector<std::uint64_t> undo_once(const CircuitPlan& circuit, bool keeps_copies, double share) {
    WindowedSum& sum = run_.last_sum();
    const auto on_window = [&](const Segment& segment, std::size_t operation) {
      const std::size_t source = segment.operations[operation].source;
      const double done =
          static_cast<double>(circuit.written_gates - 1 - source) / static_cast<double>(circuit.written_gates);
      run_.report_progress(fraction_ + share * done, sum.store().size());
    };
    std::vector<std::uint64_t> slopes(circuit.varying_angles.size());
    for (auto stage = circuit.stages.rbegin(); stage != circuit.stages.rend(); ++stage) {
      sum.apply(stage->back, on_window, slopes);
      if (!keeps_copies) continue;
      if (!stage->first_adjoint.empty()) {
        copies_.back().restore(sum.store(), true, memory_.host());
        sum.apply(stage->first_adjoint, on_window);
      }
      copies_.back().restore(sum.store(), false, memory_.host());
      copies_.pop_back();
    }
    return slopes;
  }

  Run& run_;
  const PropagateOptions& options_;
  RunMemory& memory_;
  std::vector<HostCopy> copies_;
  double fraction_;
};

/// Derivatives are added up in fixed point, and the way back drops what is under the rounding of the largest terms. If
/// that would lose terms that the cutoff keeps, this splits the observable into parts of like size, whose gradients add
/// up. Otherwise it returns none.
std::vector<PauliSum> parts_of_like_size(const PauliSum& observable, const PropagateOptions& options,
                                         const RunPlan& plan) {
  const Start start(observable, options, plan);
  if (least_cutoff_on_the_way_back * start.norm <= options.cutoff) return {};
  std::map<int, PauliSum> by_size;
  for (std::size_t term = 0; term < start.terms.size(); ++term) {
    const double coefficient = start.terms.coefficient(term);
    const int bits_below_norm = std::max(0, std::ilogb(start.norm) - std::ilogb(coefficient));
    by_size[bits_below_norm / bits_of_like_size].add(start.terms.string(term), coefficient);
  }
  std::vector<PauliSum> parts;
  parts.reserve(by_size.size());
  for (auto& [size, part] : by_size) parts.push_back(std::move(part));
  return parts.size() > 1 ? parts : std::vector<PauliSum>();
}

GradientResult find_gradient(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options) {
  check_run(circuit, {&observable, 1}, options);
  check_gradient_options(options);
  const Run::Clock::time_point began = Run::Clock::now();
  RunMemory memory(backend, options);
  const RunPlan plan = memory.plan(circuit, {&observable, 1}, true);
  check_same_run(backend, plan, {&observable, 1}, options);
  const std::vector<PauliSum> split = parts_of_like_size(observable, options, plan);
  GradientResult result;

  // A gradient needs each rotation on its own and in its place, so its plan multiplies out no defined gate, and
  // reorders less. If that or the split changes what is truncated, the value comes from a run without a gradient.
  if (!split.empty() || options.reorder || plan.step.has_defined_gates ||
      (plan.prepare && plan.prepare->has_defined_gates)) {
    const std::uint64_t held = memory.held();
    const RunPlan plain = memory.plan(circuit, {&observable, 1}, false);
    if (!split.empty() || digest_of_plan(plain) != digest_of_plan(plan)) {
      Run run(backend, plain, observable, options, memory, began, {.last_fraction = share_without_gradient});
      run.within_budget([&] { run.go_forward(); });
      result.steps = run.steps();
    }
    memory.hold(held);
  }

  const std::span<const PauliSum> parts = split.empty() ? std::span(&observable, 1) : std::span(split);
  const bool has_value = !result.steps.empty();
  const auto progress_after = [&](double done) {
    return std::lerp(has_value ? share_without_gradient : 0, 1, done / static_cast<double>(parts.size()));
  };
  double done = 0;
  for (const PauliSum& part : parts) {
    const double at_turn = progress_after(done + 0.5);
    Run run(backend, plan, part, options, memory, began, {progress_after(done), at_turn, has_value});
    const double at_end = progress_after(++done);
    WayBack back(run, options, memory, at_turn);
    GradientResult own;
    run.within_budget([&] {
      run.go_forward([&](const WindowedSum& sum) { back.save(sum, backend.allocate_on_host); });
      back.begin();
      if (plan.prepare) back.undo([&](std::size_t) -> auto& { return *plan.prepare; }, 1, at_turn, own);
      back.undo([&](std::size_t repeat) -> auto& { return plan.step_of(repeat); }, options.repeat, at_end, own);
    });
    run.measure_last_step();
    run.report_progress(at_end, run.last_sum().store().size());

    for (const auto list : {&GradientResult::gradient, &GradientResult::parameter_gradient}) {
      std::ranges::transform(result.*list, own.*list, (own.*list).begin(), std::plus());
      result.*list = std::move(own.*list);
    }
    if (!has_value) result.steps = run.steps();
    StepReport& last = result.steps.back();
    last.seconds = run.steps().back().seconds;
    last.peak_bytes = run.steps().back().peak_bytes;
    if (has_value) add_traffic(last.exchange, run.steps().back().exchange);
  }
  static_cast<StepReport&>(result) = result.steps.back();
  return result;
}

}  // namespace

GradientResult run_gradient(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                            const PropagateOptions& options) {
  GradientResult result;
  Ranks::of(options.communicator).together([&] { result = find_gradient(backend, circuit, observable, options); });
  return result;
}

}  // namespace coset::detail

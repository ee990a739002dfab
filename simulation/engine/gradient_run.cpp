// Reverse mode. The sum goes forward with Differentials for coefficients, each term takes its string's expectation
// value as its adjoint, and every gate is then undone on all three numbers. A rotation's derivative is a sum over its
// pairs of partners, which the back ends add up as they turn them.

#include <coset/core/free_memory.hpp>
#include <coset/simulation/distributed/agreement.hpp>
#include <coset/simulation/engine/run.hpp>
#include <coset/simulation/engine/run_checks.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {
namespace {

/// What was dropped on the way forward leaves errors of about the cutoff where terms should vanish on the way back.
/// Keeping those costs time and adds no accuracy.
constexpr double cutoff_factor_on_the_way_back = 2;
/// Undoing a gate leaves rounding where a term should vanish. This share of the norm is over that.
constexpr double least_cutoff_on_the_way_back = 0x1p-48;

using Format = RowFormat<Differential, 0>;

/// A copy of a sum in host memory. Each rank has the terms whose home it is, so it can find them again.
struct HostCopy {
  explicit HostCopy(TermStore& store) : format(store.key_words()) {
    store.send_home();
    const std::uint64_t words = store.own_size() * format.row_words();
    constexpr std::uint64_t unchecked_words = 1 << 12;
    if (words > unchecked_words && words * sizeof(Word) > free_host_bytes() / 8) throw BudgetReached();
    rows.reserve(words);
    store.visit_rows([&](std::span<const Word> some) { rows.insert(rows.end(), some.begin(), some.end()); });
  }

  /// Replaces the values and tangents in `store` by these. Terms that are not among these keep their adjoints if
  /// `keeps_others`, and otherwise go.
  void restore(TermStore& store, bool keeps_others) const {
    store.send_home();
    const Format wide(store.key_words());
    std::vector<Word> joined;
    for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
      joined.insert(joined.end(), &rows[at], &rows[at] + format.key_words());
      joined.resize(joined.size() + wide.row_words() - format.key_words());
      wide.set_coefficient(&*(joined.end() - wide.row_words()), format.coefficient(&rows[at]));
    }

    const HostKeyIndex index(joined, wide.key_words(), wide.row_words());
    std::vector<Word> others;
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
  std::vector<Word> rows;
};

class WayBack {
 public:
  WayBack(Run& run, const PropagateOptions& options) : run_(run), options_(options) {}

  void save(const WindowedSum& sum) { copies_.emplace_back(sum.store()); }

  void begin() {
    WindowedSum& sum = run_.last_sum();
    sum.store().seed_adjoints(sum.stored().on_slots(options_.state));
    sum.set_cutoff(
        std::max(cutoff_factor_on_the_way_back * options_.cutoff, least_cutoff_on_the_way_back * run_.start().norm));
  }

  /// Undoes all repeats of a circuit, and appends its derivatives. Progress goes on to `last_fraction`.
  void undo(const CircuitPlan& circuit, std::size_t repeats, double last_fraction, GradientResult& result) {
    std::vector<double> gradient(circuit.gradient_entries);
    const double share = (last_fraction - fraction_) / static_cast<double>(repeats);
    for (std::size_t repeat = repeats; repeat-- > 0; fraction_ += share) {
      const std::vector<std::uint64_t> slopes = undo_once(circuit, circuit.keeps_copies(repeat), share);
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        const auto& [angle, first_entry] = circuit.varying_angles[i];
        const double slope =
            static_cast<double>(static_cast<std::int64_t>(slopes[i])) / run_.start().truncation.slope_scale;
        for (std::size_t own = 0; own < angle.slopes.size(); ++own) {
          if (angle.slopes[own] != 0) gradient[first_entry + own] += angle.slopes[own] * slope;
        }
      }
    }
    std::vector<double> by_parameter(circuit.parameters);
    for (const auto [entry, parameter, slope] : circuit.parameter_uses)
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
        copies_.back().restore(sum.store(), true);
        sum.apply(stage->first_adjoint, on_window);
      }
      copies_.back().restore(sum.store(), false);
      copies_.pop_back();
    }
    return slopes;
  }

  Run& run_;
  const PropagateOptions& options_;
  std::vector<HostCopy> copies_;
  double fraction_ = run_.forward_share();
};

GradientResult find_gradient(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                             const PropagateOptions& options) {
  check_run(circuit, {&observable, 1}, options);
  check_gradient_options(options);
  const Run::Clock::time_point began = Run::Clock::now();
  const RunPlan plan(circuit, options, true);
  check_same_run(backend, plan, {&observable, 1}, options);
  Run run(backend, plan, observable, options, began);
  WayBack back(run, options);
  GradientResult result;
  run.within_budget([&] {
    run.go_forward([&](const WindowedSum& sum) { back.save(sum); });
    back.begin();
    if (plan.prepare) back.undo(*plan.prepare, 1, run.forward_share(), result);
    back.undo(plan.step, options.repeat, 1, result);
  });
  run.measure_last_step();
  run.report_progress(1, run.last_sum().store().size());
  static_cast<StepReport&>(result) = run.steps().back();
  result.steps = run.steps();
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

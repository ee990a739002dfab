#include "notes.hpp"

#include <coset/core/wording.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "number_text.hpp"

namespace coset::command {

ObservableSize::ObservableSize(const PauliSum& observable) : l2(observable.dropped_l2()) {
  const PauliSum merged = observable.simplified();
  for (std::size_t term = 0; term < merged.size(); ++term) {
    if (merged.string(term).empty()) continue;
    const double magnitude = std::abs(merged.coefficient(term));
    l1 += magnitude;
    l2 = std::hypot(l2, magnitude);
    largest = std::max(largest, magnitude);
  }
}

double ObservableSize::norm_kept(const StepReport& report) const {
  if (report.dropped_l2 == 0) return 1;
  const double lost = report.dropped_l2 < l2 ? report.dropped_l2 / l2 : 1;
  return std::sqrt(1 - (lost * lost));
}

bool ObservableSize::bound_says_nothing(const StepReport& report) const { return l1 > 0 && report.dropped_l1 >= l1; }

std::string bound_note(const ObservableSize& size, const StepReport& report) {
  return "Dropped L1 is " + norm_text(report.dropped_l1) +
         ", too large to say anything about the error. Truncation kept " + percent_text(size.norm_kept(report)) +
         " of the observable's norm.\nTo see how far to trust the value, run 'coset converge' on the same input.\n";
}

std::string trotter_note(const RunSettings& settings) {
  if (!settings.evolution) return {};
  return "No cutoff removes the Trotter error. To see it, run again with more --steps.\n";
}

std::string reorder_note(const PropagateOptions& options) {
  if (!options.reorder) return {};
  return "The gates were reordered. The circuit is the same operation, but truncation drops other terms than in the "
         "written order.\n";
}

std::string raised_cutoff_note(const std::vector<StepReport>& steps, const PropagateOptions& options) {
  const auto first = std::ranges::find_if(steps, [&](const StepReport& step) { return step.cutoff > options.cutoff; });
  if (first == steps.end()) return {};
  std::string text = "To stay within " + detail::size_text(options.memory_budget.value_or(0)) +
                     ", the cutoff was raised from " + shortest_text(options.cutoff) + " to " +
                     norm_text(first->cutoff) + " in step " + std::to_string(first - steps.begin() + 1);
  if (steps.back().cutoff > first->cutoff) text += ", and to " + norm_text(steps.back().cutoff) + " by the end";
  return text + ".\nFrom there on, the results depend on the back end and the number of threads.\n";
}

}  // namespace coset::command

#include <coset/simulation/run/start.hpp>

#include <algorithm>
#include <cmath>

namespace coset::detail {

Start::Start(const PauliSum& observable, const PropagateOptions& options, const RunPlan& plan) {
  const PauliSum merged = observable.simplified();
  double l2_norm = 0;
  double l1_norm = 0;
  // A term that no gate reaches, such as the identity, has no part in any derivative, however large it is.
  double reached_l1_norm = 0;
  const auto is_reached = [&](PauliFactor factor) { return plan.numbering.has(factor.qubit); };
  for (std::size_t term = 0; term < merged.size(); ++term) {
    l2_norm = std::hypot(l2_norm, merged.coefficient(term));
    l1_norm += std::abs(merged.coefficient(term));
    if (std::ranges::none_of(merged.string(term), is_reached)) continue;
    norm = std::hypot(norm, merged.coefficient(term));
    reached_l1_norm += std::abs(merged.coefficient(term));
  }

  // Unital channels never raise the L2 norm, so no coefficient exceeds it. Others never raise the operator norm, which
  // the L1 norm bounds, though truncation can. Both bounds have a margin.
  const bool is_unital = plan.step.is_unital && (!plan.prepare || plan.prepare->is_unital);
  rule = Rule::of(options, is_unital ? 2 * l2_norm : 64 * l1_norm);
  // A derivative is at most the L1 norm, which leaves a factor of 128 under 2^63.
  rule.slope_scale = std::ldexp(std::min(scale_for(reached_l1_norm), 0x1p960), 56);

  Dropped at_start;
  for (std::size_t term = 0; term < merged.size(); ++term) {
    NormTally small;
    NormTally heavy;
    const double coefficient = rule.cut(merged.coefficient(term), small);
    // The string has no key yet, so each of its factors stands alone in a word.
    const PauliStringView string = merged.string(term);
    const auto key_word = [&](int factor) { return static_cast<Word>(string[factor].pauli); };
    if (!is_gone(coefficient) && !rule.drops_string(static_cast<int>(string.size()), key_word, coefficient, heavy)) {
      terms.add(string, coefficient);
    }
    at_start += {small.sums(), heavy.sums()};
  }
  dropped = {observable.dropped_l1(), observable.dropped_l2()};
  dropped.add(at_start, rule);
}

}  // namespace coset::detail

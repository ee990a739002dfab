// What the runs of several rules tell: which rule is best, and how far its values may be from the exact ones.
#pragma once

#include <span>
#include <vector>

#include "series.hpp"

namespace coset::drivers {

/// For each series, a number that goes as the error that it would have at equal cost. It is infinite for one with too
/// few runs. It rests on the cutoff that the rule reaches at that cost, and on how far its recent values have strayed
/// from a mean of all series.
std::vector<double> error_scores(std::span<const Series> all);

/// The numbers of the last run of `series`, with uncertainties that should hold in 99% of cases. They are its strict
/// bounds where those are smaller, or where the runs are no evidence. It is one of `all`, where the plain rule comes
/// first.
Numbers estimated_numbers(const Series& series, std::span<const Series> all, const detail::ObservableSize& size);

/// The same for a run whose cutoff was too small to drop anything that counts.
Numbers complete_numbers(const FinishedRun& run, const detail::ObservableSize& size);

}  // namespace coset::drivers

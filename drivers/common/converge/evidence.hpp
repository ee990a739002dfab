// What the runs of several rules tell: which rule is best, and how far its values may be from the exact ones.
#pragma once

#include <span>
#include <vector>

#include "series.hpp"

namespace coset::drivers {

/// For each series, a number that goes as the error that it would have at equal cost. It is infinite for one with too
/// few runs. It says how far the recent values have strayed from a mean of all series, in which the steadiest count
/// most.
std::vector<double> error_scores(std::span<const Series> all);

/// The numbers of the last run of `series`, which is one of `all`, with uncertainties that should hold in 99% of cases.
/// They are its strict bounds where those are smaller, or where the runs are no evidence. The plain rule comes first in
/// `all`. `is_complete` says that the cutoff was too small to drop anything that counts.
Numbers estimated_numbers(const Series& series, std::span<const Series> all, const ObservableSize& size,
                          bool is_complete);

}  // namespace coset::drivers

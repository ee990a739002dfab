// The parts of a report that each rank measures for itself.
#pragma once

#include <coset/simulation/distributed/ranks.hpp>
#include <coset/simulation/propagate.hpp>

namespace coset::detail {

void add_traffic(ExchangeReport& total, const ExchangeReport& more);

/// Turns `seconds`, `peak_bytes` and `exchange` from those of this rank into those of all.
void combine_measurements(const Ranks& ranks, StepReport& report);

}  // namespace coset::detail

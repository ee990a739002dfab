// Weighs a route by a sample of the rows, before any of them is sent.
#pragma once

#include <coset/simulation/distributed/balance.hpp>
#include <coset/simulation/distributed/courier.hpp>

namespace coset::detail {

/// This rank's rows by bucket, as far as a sample tells. The time counts as packing in `traffic`.
Census estimate_census(RowPort& port, const Route& route, ExchangeReport& traffic);

/// Gives the buckets of a route their owners. It is a collective call, to which each rank brings its own census.
Shares share_out_census(const Ranks& ranks, const Route& route, Census census);

}  // namespace coset::detail

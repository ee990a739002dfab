// The host back end's tuning numbers. No result depends on them.
#pragma once

#include <cstdint>

namespace coset::detail::host_tuning {

/// The number of entries that a bin should grow to: enough for long loops, and few enough for a core's cache.
constexpr double bin_entries = 4096;
/// Past this many entries, a bin is handed back.
constexpr std::uint64_t most_bin_entries = 262144;
/// A pass tries no more bins once this many have overflowed, and one more for each four that fitted.
constexpr std::uint64_t least_overflows_to_give_up = 8;
/// Past this many bins, scattering misses the cache more than smaller bins make up for.
constexpr double most_bins = 16384;
/// Starting threads can cost milliseconds on a busy machine, so each must have this many entries to work on.
constexpr std::uint64_t least_entries_per_thread = 2048;
/// See TermStore::component_scale.
constexpr double component_scale = 48;

}  // namespace coset::detail::host_tuning

// The host back end's tuning numbers. No result depends on them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace coset::detail::host_tuning {

/// The number of entries that a bin should grow to: enough for long loops, and few enough for a core's cache.
constexpr double bin_entries = 8192;
/// A bin is handed back past this many entries, or past this many times the mean if that is more.
constexpr std::uint64_t most_bin_entries = 65536;
constexpr std::uint64_t most_bin_share = 6;
/// A pass tries no more bins once this many have overflowed, and one more for each four that fitted.
constexpr std::uint64_t least_overflows_to_give_up = 8;
/// Past this many bins, scattering misses the cache more than smaller bins make up for.
constexpr double most_bins = 16384;

/// A run reaches its budget at about the time when its rows take this share of it.
constexpr double most_row_share = 0.75;
/// A sum of any size may leave pages of this many bytes part empty.
constexpr double spare_bytes_per_thread = 0x1p22;
constexpr double most_spare_bytes = 0x1p25;

/// A bin's KeyTable starts with at least this many slots for each entry that it is likely to get.
constexpr std::size_t slots_per_entry = 2;
/// Where fewer than one in so many seekers finds a partner, BinLoops::narrow pays.
constexpr std::size_t seekers_per_finder_to_narrow = 6;
/// Lone terms are scaled about this many at a time.
constexpr std::size_t scaled_together = 512;
/// A bin is compacted when more than this share of its entries is dead, unless it has only a few.
constexpr double most_dead_share = 0.5;
constexpr std::size_t least_compacted_entries = 1024;

/// Starting threads can cost milliseconds on a busy machine, so each must have this many entries to work on.
constexpr std::uint64_t least_entries_per_thread = 4096;
/// A bin is large if this many like it would be one thread's share of a pass.
constexpr std::uint64_t large_bins_per_thread = 32;

/// See ScaleGauge.
constexpr double least_component_scale = 48;
constexpr double most_component_scale = 384;
constexpr double most_steady_growth = 1.15;

}  // namespace coset::detail::host_tuning

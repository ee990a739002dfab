// The numbers of `echo`. Those of the uncertainty were fitted to the circuits of perf/accuracy/echoes.py, but for those
// that it holds out.
#pragma once

#include <cstddef>
#include <cstdint>

namespace coset::detail::echo_tuning {

// One sample, whose sum has a norm of 1.

/// The cutoff is this over the root of the limit on terms. Without one, the tiny terms of small rotations would force
/// so many splits that they could never add up.
inline constexpr double cutoff = 0.1;
/// Within the kick it is lower by this factor, so that a term which only shrinks there still counts.
inline constexpr double kick_cutoff = 0.25;
/// A sum that has lost this much of its squared norm is scaled up again.
inline constexpr double loss_to_make_up = 0.1;
/// A part with less than this share of the squared norm is only rounding.
inline constexpr double least_part = 1e-14;
/// The size of the sum is tested after at most this many rotations. Their number rises while it grows by less than the
/// first factor, and falls when it grows by more than the second.
inline constexpr std::size_t most_gates = 16;
inline constexpr double slow_growth = 1.6;
inline constexpr double fast_growth = 3;

// The uncertainty.

/// The sampling error counts this many times.
inline constexpr double standard_errors = 2.6;
/// The trend goes back this many runs, and counts this many times.
inline constexpr std::size_t trend_runs = 2;
inline constexpr double trend_factor = 2;
/// Splits may hide this many times the interference that the kick shows, and this share of the echo's decay.
inline constexpr double interference_factor = 3;
inline constexpr double split_factor = 0.1;
/// With this many splits, half of that counts.
inline constexpr double telling_splits = 5;
/// The error of the cutoff is this share of the echo's decay, times the share of the squared norm that is lost.
inline constexpr double loss_factor = 1;
/// An uncertainty under this is all rounding.
inline constexpr double rounding = 1e-12;

// The ladder.

inline constexpr std::uint64_t first_terms = 8;
inline constexpr std::uint64_t growth = 8;
inline constexpr std::uint64_t most_terms = std::uint64_t{1} << 57;
/// A run with fewer samples than this gives no estimate.
inline constexpr std::uint64_t least_samples = 16;
/// A run gets more samples while its sampling makes more than this share of the rest of the uncertainty.
inline constexpr double sampling_share = 0.35;
/// The next run begins only if that share can come down to this in time. Its samples take this many times as long.
inline constexpr double last_sampling_share = 0.5;
inline constexpr double time_growth = 6;
/// Where no run can follow, the ladder ends once that share is this small.
inline constexpr double idle_sampling_share = 0.05;
/// Samples are planned to take at most this share of the time that is left.
inline constexpr double planned_time = 0.9;

}  // namespace coset::detail::echo_tuning

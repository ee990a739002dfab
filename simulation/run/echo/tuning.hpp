// The numbers of `echo`. Those of the uncertainty were fitted to the circuits of perf/accuracy/echoes.py, but for those
// that it holds out.
#pragma once

#include <cstddef>
#include <cstdint>

namespace coset::detail::echo_tuning {

// One sample, whose sum has a norm of 1.

/// The cutoff is a factor over the root of the limit on terms. Without one, the tiny terms of small rotations would
/// force so many splits that they could never add up. So the factor is the first of these over the square of the
/// typical sine, within the other two.
inline constexpr double cutoff = 0.01;
inline constexpr double least_cutoff = 0.03;
inline constexpr double most_cutoff = 0.15;
/// Within the kick it is lower by this factor, so that a term which only shrinks there still counts.
inline constexpr double kick_cutoff = 0.25;
/// A sum that has lost this much of its squared norm is scaled up again.
inline constexpr double loss_to_make_up = 0.1;
/// A part with less than this share of the squared norm is not split off, since it may be only rounding.
inline constexpr double least_part = 1e-9;
/// The size of the sum is tested after at most this many rotations. Their number rises while it grows by less than the
/// first factor, and falls when it grows by more than the second.
inline constexpr std::size_t most_gates = 16;
inline constexpr double slow_growth = 1.6;
inline constexpr double fast_growth = 3;

// The uncertainty. The decay is how far the echo has fallen from 1.

/// The sampling error counts this many times. The second number, over that of the samples, stands for rare ones.
inline constexpr double standard_errors = 2.6;
inline constexpr double unseen_samples = 0.2;
/// The trend is the largest distance to this many earlier runs, less this many of its standard errors. It counts
/// this many times.
inline constexpr std::size_t trend_runs = 2;
inline constexpr double trend_noise = 1;
inline constexpr double trend_factor = 1.2;
/// Splits may hide this many times the interference that the kick shows. With the second number of them, half of that
/// counts.
inline constexpr double interference_factor = 6;
inline constexpr double interference_splits = 5;
/// In the same way they may hide this share of the decay, however still the value stands.
inline constexpr double decay_share = 0.25;
inline constexpr double decay_splits = 130;
/// If the cutoff takes the share L of the squared norm, its error is L times: the first of these, plus the second times
/// the decay, plus the third times L.
inline constexpr double loss_factor = 0.05;
inline constexpr double loss_factor_by_decay = 0.3;
inline constexpr double loss_factor_by_loss = 0.2;
/// Where the typical sine is under this, L rises by their ratio, since the same strings are dropped again and again.
inline constexpr double small_sine = 0.15;
/// There is no estimate while the decay is under this share of L.
inline constexpr double least_decay_by_loss = 0.1;
/// What is lost within the kick counts with its cube, times this. It matters only where little is left.
inline constexpr double kick_loss_factor = 2;
/// An uncertainty under this is all rounding.
inline constexpr double rounding = 1e-12;

// The ladder.

inline constexpr std::uint64_t first_terms = 8;
inline constexpr std::uint64_t growth = 8;
inline constexpr std::uint64_t most_terms = std::uint64_t{1} << 57;
/// The search for a limit that no sum outgrows takes this share of the time, but no more than these seconds.
inline constexpr double search_time = 0.02;
inline constexpr double search_seconds = 0.2;
/// A run with fewer samples than this gives no estimate.
inline constexpr std::uint64_t least_samples = 16;
/// A run gets more samples while its sampling makes more than this share of the rest of the uncertainty, and has
/// taken less than the second share of the time that is left.
inline constexpr double sampling_share = 0.35;
inline constexpr double run_time = 0.08;
/// It also gets more if the rest is within this share of the tolerance.
inline constexpr double tolerance_share = 0.7;
/// The next run begins only if the share of its sampling can come down to this in time. Its samples take this many
/// times as long.
inline constexpr double last_sampling_share = 0.5;
inline constexpr double time_growth = 6;
/// Where no run can follow, the ladder ends once that share is this small.
inline constexpr double idle_sampling_share = 0.05;
/// Samples are planned to take at most this share of the time that is left.
inline constexpr double planned_time = 0.9;

}  // namespace coset::detail::echo_tuning

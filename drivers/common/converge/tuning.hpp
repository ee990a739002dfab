// The numbers of `converge`. Those of its estimate and of its choice between rules were fitted to the families of
// perf/accuracy, but for those that it holds out. Work is counted in meetings.
#pragma once

#include <coset/simulation/propagate.hpp>

#include <array>
#include <cstddef>

namespace coset::drivers::tuning {

/// A rule that a ladder may choose.
struct Candidate {
  TruncationRule rule;
  double guide_factor;
  /// The time of a meeting, over that of the plain rule.
  double cost;
  /// Its errors are usually this many times those of the plain rule at the same cutoff.
  double error_at_cutoff;
  /// Its values count this many times less in a mean than their steadiness suggests.
  double handicap;
  /// Its last cutoff, as a share of the observable's largest coefficient.
  double last_cutoff;
};

inline constexpr std::array<Candidate, 3> candidates = {{{TruncationRule::plain, 1, 1, 1, 2.2, 1e-12},
                                                         {TruncationRule::guided, 1, 1.4, 0.6, 1.6, 1e-12},
                                                         {TruncationRule::guided, 0.5, 1.4, 3, 1, 1e-17}}};

// Choosing between rules.

/// Errors are taken to fall as this power of the work.
inline constexpr double typical_power = 0.4;
/// A rule's values are judged back to a run with this many times less work, and its cutoffs back to the second.
inline constexpr double judged_span = 33;
inline constexpr double extrapolated_span = 10;
/// A rule's cutoffs count as they are if they start out no more than this many times lower than those of the plain
/// rule.
inline constexpr double usual_offset = 8;
/// A score is the distance that the values have strayed, to this power, times the cutoff to the rest of 1.
inline constexpr double straying_power = 0.4;
/// No rule counts as having strayed less than this share of what another has, since its values may just stand still.
inline constexpr double least_straying = 0.03;

// The uncertainty is `spread_factor * (spread + gap) + usual error`.

inline constexpr double spread_factor = 1.8;
/// The factor on all of it where only one rule has run.
inline constexpr double lone_rule_factor = 1.5;
/// The usual error of the plain rule is the cutoff times `(work / reference_work) ^ work_power`, times the ratio of the
/// observable's L1 and L2 norms to `terms_power`, times `loss_factor / norm kept + small_drop_factor / drop ^ 2`. Here
/// `drop` is the L1 norm dropped at each meeting as a share of the cutoff, but at least `least_drop`.
inline constexpr double reference_work = 1e6;
inline constexpr double work_power = 0.37;
inline constexpr double terms_power = 0.25;
inline constexpr double loss_factor = 112;
inline constexpr double small_drop_factor = 2.56;
inline constexpr double least_drop = 0.05;
/// An overlap is one coefficient, where a value adds up many. It has this share of the usual error, plus the second
/// times the share of the squared norm that is lost.
inline constexpr double overlap_sensitivity = 0.05;
inline constexpr double overlap_sensitivity_by_loss = 2;
/// For a guided run, the usual error falls to no less than these multiples of its lead in the cutoff and of the spread
/// and the gap, and to no less than this share.
inline constexpr double relief_by_cutoff = 5;
inline constexpr double relief_by_spread = 2;
inline constexpr double least_relief = 0.02;
/// The spread goes back to a run with this many times less work, and the gap does so for the other rules.
inline constexpr double spread_span = 50;
inline constexpr double gap_span = 3;
/// The distance to a coarser run counts with this power of its share of the work.
inline constexpr double spread_power = 0.25;
inline constexpr double gap_power = 0.35;
/// Both powers rise to that by which the cutoff falls with the work, less the first of these, but to at most the
/// second.
inline constexpr double power_offset = 0.55;
inline constexpr double most_power = 2;
/// The spread goes back further until it and the gap are under this share of the value's whole way. Then what that adds
/// fades with the second as a power. Both were also fitted to the kicked Ising model of docs/challenges.md.
inline constexpr double settled = 0.125;
inline constexpr double settled_power = 3;
/// There is no estimate until the work is this large, and has grown by this factor.
inline constexpr double least_work = 1e4;
inline constexpr double least_growth = 10;
/// Nor is there one if the plain rule keeps less than this share of the norm, and the spread and the gap come to the
/// second share of the value.
inline constexpr double little_norm = 0.3;
inline constexpr double unsettled = 0.35;
/// A run with less than this times the work of an earlier one stands still.
inline constexpr double noticeable_growth = 1.3;

// Spacing the runs. Cutoffs are shares of the observable's largest coefficient.

inline constexpr double first_cutoff = 0.05;
/// An uncertainty under this share of the observable's L1 norm is all rounding.
inline constexpr double rounding = 1e-12;
/// The plain rule leads once its strict bound is under this share of that norm, and under any estimate.
inline constexpr double telling_bound = 0.05;
/// Up to this work, runs take little more time than their planning.
inline constexpr double small_work = 5e5;
/// The work grows by this factor from run to run, and by the second while it is small.
inline constexpr double growth = 4;
inline constexpr double small_growth = 8;
/// The work grows as the cutoff to minus a power. This one is assumed at first. Later ones are measured over this
/// growth of the work, and are taken to be at least the third, or the fourth once the work has grown by `least_growth`.
inline constexpr double first_power = 2;
inline constexpr double measured_span = 2.5;
inline constexpr double least_early_power = 0.8;
inline constexpr double least_power = 0.45;
/// The cutoff falls by this factor where the work stands still. A sum can seem full once it has fallen by the second.
inline constexpr double stalled_fall = 5;
inline constexpr double full_fall = 3;
/// The rules that do not lead fall behind by no more than this factor in work, for as long as their runs take no more
/// than this share of the time.
inline constexpr double largest_lag = 7.5;
inline constexpr double follower_time = 0.015;
/// A follower gets runs up to this work whatever its lag, and each may take this share of the time.
inline constexpr double least_follower_work = 1e5;
inline constexpr double new_follower_time = 0.06;
/// Once a guided run is complete, plain runs seek a strict bound up to this work.
inline constexpr double most_work_for_a_proof = 3e8;

// Using the time and the memory.

/// The last run is planned to take this share of the time that is left, and to need at most the second of the memory.
inline constexpr double planned_time = 0.78;
inline constexpr double planned_fullness = 0.75;
/// The memory is taken to grow no faster than this power of the work. It jumps where keys get another word.
inline constexpr double most_fullness_power = 1.1;
/// The last run may have this many times the work of the one before, and is planned to have the second.
inline constexpr double longest_last_step = 16;
inline constexpr double last_step = 9;
/// A run is started only if it can have this many times the work of the one before.
inline constexpr double least_step = 1.7;
/// A run that was to be short is stopped at this many times its planned time, or else this share of what is left.
inline constexpr double overrun = 5;
inline constexpr double overrun_time = 0.25;
/// A leap to the last cutoff is stopped at `overrun` times its planned time, or else at this share of what is
/// left, but after at most this many seconds.
inline constexpr double leap_time = 0.05;
inline constexpr double leap_seconds = 0.5;
/// A rule is given up after this many of its runs have outgrown the time or the memory.
inline constexpr int most_failures = 3;
/// Until a call has a value, it may take this long whatever its limit.
inline constexpr double least_seconds_for_a_value = 1;

// Limits on strings, and Trotter steps.

/// A ladder ends once the error of its weight limit is this many times all the rest.
inline constexpr double weight_error_over_rest = 4;
/// The error of a fermionic limit is this many times the change from the level before, or from the one before that
/// times the second number.
inline constexpr double length_change_factor = 1;
inline constexpr double earlier_length_change = 0.3;
/// It also has this share of the observable's L1 norm, times the share of the squared norm that is lost to this power.
inline constexpr double length_loss_factor = 0.5;
inline constexpr double length_loss_power = 1.5;
/// What the uncertainties of the last three levels add.
inline constexpr std::array<double, 3> length_level_weights = {0.05, 0.3, 1};
/// Of two ladders in a race, the one that is behind gets this many times less work and time.
inline constexpr double race_lag = 4;
/// The first step is no longer than this over the largest L2 norm of the terms on one qubit.
inline constexpr double longest_step = 0.8;
/// Nor is it longer than that over the fastest relative change of a drive, among this many samples.
inline constexpr int drive_samples = 1000;
inline constexpr std::size_t most_steps = 1'000'000;
/// The coarsest of three levels only checks the others, so its uncertainty counts with this share.
inline constexpr double coarsest_level_weight = 0.3;
/// At least this share of an extrapolation's correction counts as its error.
inline constexpr double doubt_in_correction = 0.05;
/// The shares of the time left that a run of the finest level, and of another, may take.
inline constexpr double finest_level_time = 0.65;
inline constexpr double coarser_level_time = 0.4;
/// A level goes on only if it adds this much to the uncertainty, beside the one that adds most.
inline constexpr double least_share_worth_a_run = 0.1;

}  // namespace coset::drivers::tuning

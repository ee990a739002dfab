#pragma once

#include <coset/simulation/propagate.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace coset {

/// All samples of an echo that had one limit on their terms.
struct EchoRun {
  /// A sum that grows beyond this many terms is split, and the sample goes on with one part.
  std::uint64_t terms = 0;
  std::uint64_t samples = 0;
  double value = 0;           ///< the mean of the samples
  double sampling_error = 0;  ///< the standard error of that mean; infinite for one sample that was split
  /// The part of `value` that comes from the kick turning one string of the sum into another.
  double interference = 0;
  /// How many splits of a sample, in the mean, have parted strings that a later gate could have brought together.
  double splits = 0;
  double norm_kept = 1;  ///< the mean share of the squared norm that the cutoff has left to a sample
  double seconds = 0;
};

struct EchoOptions {
  /// The call ends once the uncertainty is at most this.
  std::optional<double> tolerance = {};
  /// It also ends within this time, but not before it has one sample.
  double max_seconds = 10;
  /// If these are set, which goes only for both, just this run is made, however long it takes. Its uncertainty is a
  /// bound or the range, since one run does not show what the limit on terms does to the value.
  std::optional<std::uint64_t> terms = {};
  std::optional<std::uint64_t> samples = {};
  /// A sample depends only on this, its number and its limit on terms: not on the space or the thread count.
  std::uint64_t seed = 0;

  // These are as in PropagateOptions.
  std::optional<std::uint64_t> memory_budget = {};
  const std::atomic<bool>* stop = nullptr;

  /// Called on the calling thread whenever a run has got more samples. An exception from it ends the call.
  std::function<void(const EchoRun&)> on_run = {};
};

struct EchoResult {
  double value = 0;
  /// How far sampling and the limit on terms may have moved `value` from the exact one.
  double uncertainty = 0;
  UncertaintyKind uncertainty_kind = UncertaintyKind::range;
  /// By rising limit on terms. `value` is that of the last.
  std::vector<EchoRun> runs;

  /// The rotations of U that are left between the observable and the kick, and those of the kick. If the kick has
  /// most, the circuit is no mirror image of itself, and sampling gains little.
  std::size_t rotations = 0;
  std::size_t kick_rotations = 0;
  double seconds = 0;
};

/// The operator Loschmidt echo tr(O C^H O C) / 2^n of an observable O under a unitary circuit C. For one Pauli string,
/// that is its own coefficient after the circuit. docs/challenges.md describes the method.
///
/// It is for a circuit that is some U, a kick, and U undone, and finds those parts itself. Where `propagate` would have
/// to keep nearly all terms of U O U^H to get any value, this takes samples of them. The limit on the terms of a sample
/// rises for as long as the time allows.
///
/// `space` is as for `propagate`. Small samples get a host thread each, also beside a GPU. Throws
/// std::invalid_argument if the observable does not fit the circuit, the circuit has noise, a reset or a measurement
/// that is not final, or an option is out of range. Throws MemoryBudgetExceeded only if no sample fits.
template <class Space>
EchoResult echo(const Space& space, const Circuit& circuit, const PauliSum& observable,
                const EchoOptions& options = {});

}  // namespace coset

// From samples to a value and its uncertainty. All numbers are for the observable with a norm of 1.
#pragma once

#include <coset/simulation/echo.hpp>
#include <coset/simulation/run/echo/echo_sample.hpp>

#include <cstdint>
#include <span>

namespace coset::detail {

/// The samples that have one limit on their terms.
class EchoTally {
 public:
  explicit EchoTally(std::uint64_t terms) { run_.terms = terms; }

  void add(const EchoSample& sample);
  void add_seconds(double seconds) { run_.seconds += seconds; }

  const EchoRun& run() const { return run_; }
  /// Whether its samples make no choice, so that all are the same.
  bool is_certain() const { return run_.samples > 0 && !has_choices_; }
  /// Whether it has enough samples to tell their spread.
  bool is_telling() const;
  double bound() const { return bound_; }
  double kick_loss() const { return kick_loss_; }

 private:
  EchoRun run_;
  double squared_deviations_ = 0;
  double bound_ = 0;
  double kick_loss_ = 0;
  bool has_choices_ = false;
};

/// The uncertainty of the last of some runs with rising limits.
struct EchoUncertainty {
  double sampling = 0;    ///< the part of the estimate that more samples would remove
  double systematic = 0;  ///< the part that only a higher limit would
  double total = 0;       ///< their sum, or the bound or the range where that is less
  UncertaintyKind kind = UncertaintyKind::range;

  EchoUncertainty(std::span<const EchoTally> tallies, double typical_sine);
};

}  // namespace coset::detail

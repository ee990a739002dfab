// One sample of an echo.
//
// The echo is a quadratic form in the coefficients of W = U O U^H. If the sum on its way to W splits into two parts
// that neither a later gate nor the kick mixes, the echo is the mean of those of the parts, weighted by their squared
// norms. So a sample may choose one part with that probability, scale it up, and go on with it alone.
//
// A sum that outgrows its limit and has no such split left is split by the parity that lasts longest. That loses the
// interference between the two parts from then on, which is the error that a higher limit makes smaller.
#pragma once

#include <coset/simulation/run/backend.hpp>
#include <coset/simulation/run/echo/echo_plan.hpp>
#include <coset/simulation/run/start.hpp>

#include <cstdint>
#include <functional>

namespace coset::detail {

/// What a sample has found, for the observable with a norm of 1.
struct EchoSample {
  double value = 0;
  double interference = 0;    ///< see EchoRun
  double norm_kept = 1;       ///< before the kick
  double kick_loss = 0;       ///< the share of the squared norm that was dropped within the kick
  std::uint64_t choices = 0;  ///< all splits into two parts that both had terms
  std::uint64_t splits = 0;   ///< those of them by a parity that ends
  /// The value is no further than this from the exact one. It is infinite once the sum has outgrown its limit.
  double bound = 0;

  std::uint64_t most_terms = 0;
  std::uint64_t meetings = 0;
  std::uint64_t peak_bytes = 0;
};

/// Takes the samples that have one limit on their terms.
class EchoSampler {
 public:
  /// `plan` must outlive it.
  EchoSampler(const EchoPlan& plan, std::uint64_t terms, std::uint64_t seed);

  /// May be called from many threads. Of the options, it reads the memory budget, which must be set, and the
  /// workspace. `before_pass` may throw to end the sample. Throws BudgetReached.
  EchoSample take(std::uint64_t number, const Backend& backend, const PropagateOptions& options,
                  const std::function<void()>& before_pass) const;

 private:
  const EchoPlan& plan_;
  std::uint64_t terms_;
  std::uint64_t seed_;
  PropagateOptions options_;
  Start start_;
};

}  // namespace coset::detail

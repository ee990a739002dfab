#include <coset/simulation/run/error_estimate.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace coset::detail {
namespace {

// These constants, and the powers below, were fitted to the circuits that perf/accuracy marks for fitting.
constexpr double value_width = 1.1;
constexpr double spread_per_loss = 1.0 / 8;
constexpr double usual_drop = 1e-4;
constexpr double overlap_width_by_drop = 1.3;
constexpr double overlap_width_by_spread = 0.15;
constexpr double coherent_sine = 0.15;
constexpr double guided_loss_per_meeting = 0.12;
constexpr double guided_loss_power = -8;

/// So many typical terms are added to every estimate. Where few were dropped, each may count in full.
constexpr double counted_drops = 3;
/// An estimate widens as less than this share of the squared norm is kept.
constexpr double little_kept = 0.05;
/// A value that no coarser run has moved is evidence only up to this loss.
constexpr double most_loss_unmoved = 0.1;

/// Half the sum of the distance to the nearest coarser run and the largest distance to any.
template <class ValueIn>
double spread_of(double value, std::span<const std::vector<StepReport>> coarser, const ValueIn& value_in) {
  double largest = 0;
  for (const std::vector<StepReport>& run : coarser) largest = std::max(largest, std::abs(value_in(run) - value));
  return std::midpoint(std::abs(value_in(coarser[0]) - value), largest);
}

template <class Number>
void take_if_smaller(Number& number, double estimate) {
  if (std::isnan(estimate) || estimate >= number.uncertainty) return;
  number.uncertainty = estimate;
  number.uncertainty_kind = UncertaintyKind::estimate;
}

}  // namespace

double typical_drop(const StepReport& report) {
  return report.dropped_l1 > 0 ? report.dropped_l2 / report.dropped_l1 * report.dropped_l2 : 0;
}

ErrorEstimate::ErrorEstimate(const ErrorBounds& bounds, const RunPlan& plan, const PauliSum& observable,
                             const PropagateOptions& options)
    : bounds_(bounds), plan_(plan), observable_(observable), options_(options) {
  double sines = 0;
  double squares = 0;
  std::size_t rotations = 0;
  for (const Stage& stage : plan.step.stages) {
    for (const Segment& segment : stage.forward) {
      for (const Operation& operation : segment.operations) {
        const double sine = std::min(std::abs(operation.cos), std::abs(operation.sin));
        sines += sine;
        squares += sine * sine;
        rotations += sine > 0 ? 1 : 0;
      }
    }
  }
  if (squares == 0) return;
  typical_sine_ = squares / sines;
  rotations_per_qubit_ = static_cast<double>(rotations) / static_cast<double>(plan.numbering.size());
}

/// Small rotations that come again and again drop the same strings, whose losses then add up as amplitudes and not as
/// squares. Returns the factor by which that can raise the loss.
double ErrorEstimate::coherence(std::size_t repeats) const {
  return std::max(1.0, std::min(coherent_sine / typical_sine_, rotations_per_qubit_ * static_cast<double>(repeats)));
}

ErrorEstimate::Loss ErrorEstimate::loss_of(const StepReport& report, std::size_t repeats) const {
  const double norm =
      std::isnan(report.norm_left) ? bounds_.l2_norm() : std::hypot(report.norm_left, report.dropped_l2);
  Loss loss{std::pow(report.dropped_l2 / norm, 2), typical_drop(report), coherence(repeats)};
  if (options_.rule == TruncationRule::plain) {
    loss.widening = std::pow(little_kept / std::clamp(1 - loss.share, 1e-12, little_kept), 0.25);
  } else if (!options_.max_weight && !options_.max_terms) {
    // Most of the norm that the guided rule drops could never have counted. What could is under the cutoff each time.
    const double each = guided_loss_per_meeting * std::pow(options_.guide_factor, guided_loss_power) *
                        std::pow(report.cutoff / bounds_.l2_norm(), 2);
    loss.share = std::min(loss.share, each * static_cast<double>(report.meetings));
    loss.drop = report.cutoff;
  }
  loss.share = std::min(1.0, loss.share * loss.coherence);
  return loss;
}

void ErrorEstimate::apply(StepReport& report, std::size_t step,
                          std::span<const std::vector<StepReport>> coarser) const {
  const Loss loss = loss_of(report, options_.rule == TruncationRule::plain ? step + 1 : options_.repeat);
  const double drop = loss.drop / bounds_.l2_norm() * loss.coherence;
  // No coarser run can tell what an earlier run has dropped from the observable.
  const double least = counted_drops * loss.drop + observable_.dropped_l1();

  const double spread =
      spread_of(report.value, coarser, [&](const auto& run) { return run[step].value; }) / bounds_.l1_norm();
  if (spread > 0 || loss.share <= most_loss_unmoved) {
    const double share = value_width * std::sqrt(spread + spread_per_loss * loss.share) * std::cbrt(loss.share) *
                         std::pow(drop / usual_drop, 1.0 / 8) * loss.widening;
    take_if_smaller(report, share * bounds_.l1_norm() + least);
  }

  for (std::size_t term = 0; term < report.overlaps.size(); ++term) {
    Overlap& overlap = report.overlaps[term];
    const double factor = std::abs(options_.overlap_strings.coefficient(term));
    const double scale = factor * bounds_.l2_norm();
    const double own_spread =
        spread_of(overlap.value, coarser, [&](const auto& run) { return run[step].overlaps[term].value; }) / scale;
    const double share = std::sqrt(loss.share) * loss.widening *
                         (overlap_width_by_drop * std::sqrt(drop) + overlap_width_by_spread * std::sqrt(own_spread));
    take_if_smaller(overlap, share * scale + factor * least);
  }
}

}  // namespace coset::detail

#pragma once

#include <coset/simulation/gradient.hpp>
#include <coset/simulation/run/run.hpp>
#include <coset/simulation/run/sum_copies.hpp>
#include <coset/simulation/run/syndromes.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// The way back drops terms under this share of the observable's norm, whatever the cutoff. Undoing a gate leaves
/// rounding where a term should vanish.
inline constexpr double least_cutoff_on_the_way_back = 0x1p-48;

/// Takes the sum of a Run forward and back again, in reverse mode.
///
/// The sum goes forward with Differentials for coefficients, and each term then takes its string's expectation value
/// as its adjoint. Every gate is undone on coefficients and adjoints together. A rotation's derivative is a sum over
/// its pairs of partners, which the back ends add up as they turn them.
///
/// Undoing is not exact where terms were dropped. So the sum is copied before some stages, and when the way back comes
/// to one, the copy takes over the adjoints. Which stages those are does not depend on the memory.
class TwoWayRun {
 public:
  /// `run` must not have started. All arguments must outlive this object, and its calls belong within
  /// Run::within_budget.
  TwoWayRun(Run& run, const RunPlan& plan, Syndromes& syndromes, const PropagateOptions& options, RunMemory& memory);

  void go_forward();

  /// Appends the derivatives to those of `result`. Progress goes from `first_fraction` to `last_fraction`.
  void go_back(double first_fraction, double last_fraction, GradientResult& result);

 private:
  /// A stage of the run.
  struct Place {
    std::size_t circuit = 0;  ///< see RunPlan::circuit
    std::size_t stage = 0;    ///< of that circuit
    std::size_t number = 0;   ///< among the stages of all circuits
  };

  const CircuitPlan& circuit_at(const Place& place) const { return plan_.circuit(place.circuit, options_.repeat); }
  /// Returns a stage with the labels of its circuit.
  const Stage& labelled(const Place& place);
  void advance(Place& place) const;
  void retreat(Place& place) const;

  /// Whether the way back must resume from a copy of the sum as it is now, before `stage`.
  bool needs_copy(const Stage& stage, const TermStore& store);
  /// Undoes a stage, and adds to the slopes of its circuit's varying angles.
  void undo(const Place& place, std::span<std::uint64_t> slopes, const WindowedSum::OnWindow& on_window);
  /// Gives the sum the terms that it had before a stage, with the adjoints that it has now.
  void resume_at(const Place& place);

  Run& run_;
  const RunPlan& plan_;
  Syndromes& syndromes_;
  const PropagateOptions& options_;
  MemoryBudget tables_;  // for the filter and the adjoints
  HeldWords filter_;
  SumCopies copies_;
  Rule forward_rule_;
  Rule back_rule_;

  Place place_;
  std::vector<bool> resumes_;      // for each stage so far, whether the way back resumes from the sum before it
  Loss loss_;                      // since the last of those
  double cut_before_ = 0;          // the L1 norm that the cutoff had dropped by then
  std::uint64_t size_before_ = 0;  // the number of terms then
  double fraction_ = 0;            // of the progress, on the way back
};

}  // namespace coset::detail

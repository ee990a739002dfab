// What the user should know about the truncation of a run.
#pragma once

#include <coset/io/result_file.hpp>
#include <coset/simulation/propagate.hpp>

#include <stdexcept>
#include <string>
#include <vector>

namespace coset::command {

/// The run stopped at the memory budget. The message says what to try.
class StoppedAtBudget : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The size of an observable without its multiple of the identity, which no gate spreads.
struct ObservableSize {
  explicit ObservableSize(const PauliSum& observable);

  /// The share of `l2` that truncation has left, from 0 to 1.
  double norm_kept(const StepReport& report) const;

  /// Whether `dropped_l1` has reached `l1`, which bounds the value without any run.
  bool bound_says_nothing(const StepReport& report) const;

  double l1 = 0;
  double l2 = 0;
  double largest = 0;
};

/// For a run whose bound says nothing.
std::string bound_note(const ObservableSize& size, const StepReport& report);

/// That a ladder of cutoffs leaves the Trotter error, or an empty text if the run is no evolution.
std::string trotter_note(const RunSettings& settings);

/// That the gates were reordered, or an empty text if they were not.
std::string reorder_note(const PropagateOptions& options);

/// When and how far the cutoff was raised, or an empty text if it was not.
std::string raised_cutoff_note(const std::vector<StepReport>& steps, const PropagateOptions& options);

}  // namespace coset::command

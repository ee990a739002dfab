#pragma once

#include <coset/io/checkpoint_file.hpp>
#include <coset/simulation/gradient.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "inputs.hpp"
#include "progress_bar.hpp"
#include "record.hpp"

namespace coset::command {

/// Follows the runs of the observables, one after the other. It keeps their reports and, unless JSON was asked for,
/// prints each step as it ends.
class Recorder {
 public:
  Recorder(const RunArguments& arguments, const Inputs& inputs, std::string backend);

  /// The options of the run, with callbacks to this object.
  PropagateOptions options();

  /// These options, with this object as their log and as the keeper of the overlaps.
  CheckpointOptions connect(CheckpointOptions options);

  /// Takes the result of a run of `differentiate`, which ends only after its last step.
  void add_gradient(GradientResult result);

  /// Prints those of the present observable. It is called at the end of each; call it if a run ends early.
  void print_overlaps();

  /// One for each observable. Those that were not reached have no steps.
  const std::vector<Record>& records() const { return records_; }

 private:
  void add_step(const StepReport& report);
  void begin_observable();
  void end_observable();

  const RunArguments& arguments_;
  const Inputs& inputs_;
  std::string backend_;
  ProgressBar bar_;
  std::vector<Record> records_;
  std::size_t present_ = 0;
};

}  // namespace coset::command

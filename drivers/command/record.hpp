// What a run or a ladder found, for the reports to print.
#pragma once

#include <coset/io/result_file.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace coset::command {

/// The run of one observable, as far as it came.
struct Record {
  std::string observable;  ///< as it was given
  bool is_finished = false;
  std::vector<StepReport> steps = {};
  RunExtras extras = {};
  std::optional<double> norm_kept = {};  ///< only if `dropped_l1` is too large to say anything
};

/// One run of a ladder of cutoffs.
struct Rung {
  double cutoff = 0;
  StepReport report = {};
  std::optional<double> change = {};  ///< of the value, from the rung before
  double norm_kept = 1;
};

/// The time that an evolution has reached after this many steps.
inline double time_after(std::size_t steps, const RunSettings& settings) {
  const double time = settings.evolution->time;
  const std::size_t all = settings.options.repeat;
  return steps == all ? time : time * static_cast<double>(steps) / static_cast<double>(all);
}

}  // namespace coset::command

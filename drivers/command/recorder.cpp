#include "recorder.hpp"

#include <coset/core/wording.hpp>

#include <iostream>
#include <utility>

#include "notes.hpp"
#include "number_text.hpp"
#include "table.hpp"

namespace coset::command {

Recorder::Recorder(const RunArguments& arguments, const Inputs& inputs, std::string backend)
    : arguments_(arguments), inputs_(inputs), backend_(std::move(backend)), bar_(inputs.settings.options.repeat) {
  for (const std::string& observable : arguments.observables) records_.push_back({observable});
  if (!arguments.json) print(circuit_heading(inputs));
  begin_observable();
}

PropagateOptions Recorder::options() {
  PropagateOptions options = inputs_.settings.options;
  options.on_progress = [this](const Progress& progress) { bar_.update(progress); };
  if (!arguments_.overlap) {
    options.on_step = [this](const StepReport& report) { add_step(report); };
    return options;
  }
  options.on_step = [this](const StepReport& report) {
    const Record& record = records_.at(present_);
    if (record.steps.size() < record.extras.overlaps.size()) add_step(report);  // one that a checkpoint held
  };
  options.on_sum = [this](const StepReport& report, const PropagatedSum& sum) {
    records_.at(present_).extras.overlaps.push_back(sum.overlaps(inputs_.settings.overlap_strings));
    add_step(report);
  };
  return options;
}

CheckpointOptions Recorder::connect(CheckpointOptions options) {
  options.log = [this](const std::string& news) {
    bar_.erase();
    std::cerr << "coset: " + detail::printable(news) + '\n';
  };
  options.overlaps = &records_[0].extras.overlaps;
  options.overlap_strings = inputs_.settings.overlap_strings;
  return options;
}

void Recorder::add_step(const StepReport& report) {
  std::vector<StepReport>& steps = records_.at(present_).steps;
  steps.push_back(report);
  if (!arguments_.json) {
    bar_.erase();
    print(step_row(inputs_.settings, steps.size(), report));
  }
  if (steps.size() == inputs_.settings.options.repeat && !arguments_.gradient) end_observable();
}

void Recorder::add_gradient(GradientResult result) {
  Record& record = records_.at(present_);
  record.steps = std::move(result.steps);
  record.extras.gradient = std::move(result.gradient);
  end_observable();
}

void Recorder::begin_observable() {
  if (arguments_.json) return;
  const RunSettings& settings = inputs_.settings;
  if (present_ > 0) print("\n");
  print(observable_heading(settings, records_.size() > 1 ? records_[present_].observable : "",
                           inputs_.observables[present_].size(), shortest_text(settings.options.cutoff), backend_) +
        step_heads(settings));
}

void Recorder::print_overlaps() {
  bar_.erase();
  const auto& overlaps = records_.at(present_).extras.overlaps;
  if (!arguments_.json && !overlaps.empty()) print(overlap_table(inputs_.settings.overlap_strings, overlaps));
}

void Recorder::end_observable() {
  Record& record = records_[present_];
  record.is_finished = true;
  print_overlaps();
  if (!arguments_.json && record.extras.gradient) print(gradient_table(inputs_, *record.extras.gradient));

  std::string notes =
      reorder_note(inputs_.settings.options) + raised_cutoff_note(record.steps, inputs_.settings.options);
  if (const ObservableSize size(inputs_.observables[present_]); size.bound_says_nothing(record.steps.back())) {
    record.norm_kept = size.norm_kept(record.steps.back());
    notes += bound_note(size, record.steps.back());
  }
  if (!notes.empty() && !arguments_.json) print('\n' + notes);
  if (!notes.empty() && arguments_.json) {
    std::cerr << "coset: " << (records_.size() > 1 ? detail::printable(record.observable) + ": " : "") << notes;
  }
  if (++present_ < records_.size()) begin_observable();
}

}  // namespace coset::command

// `coset run`, and `coset evolve`, which is `run` on the Trotter step of a Hamiltonian. If one of them throws, whatever
// was computed has been printed.

#include <coset/core/wording.hpp>
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/hdf5/shared_file.hpp>

#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "common/problem.hpp"
#include "job.hpp"
#include "progress_bar.hpp"
#include "report.hpp"

namespace coset::drivers {
namespace {

/// Follows the runs of the observables, one after the other. It keeps their reports and, unless JSON was asked for,
/// prints each step as it ends.
class Recorder {
 public:
  Recorder(const RunArguments& arguments, const Inputs& inputs, std::string backend)
      : arguments_(arguments), inputs_(inputs), backend_(std::move(backend)), bar_(inputs.settings.options.repeat) {
    for (const std::string& observable : arguments.observables) records_.push_back({observable});
    if (!arguments.json) print(circuit_heading(inputs));
    begin_observable();
  }

  /// The options of the run, with callbacks to this object.
  PropagateOptions options() {
    PropagateOptions options = inputs_.settings.options;
    options.on_progress = [this](const Progress& progress) { bar_.update(progress); };
    if (!arguments_.overlap) {
      options.on_step = [this](const StepReport& report) { add_step(report); };
      return options;
    }
    reserve_overlaps(options, records_.size() * inputs_.settings.overlap_strings.size());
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

  /// Adds the flags to these options, and this object as their log and as the keeper of the overlaps.
  CheckpointOptions connect(CheckpointOptions options) {
    options.every_seconds = arguments_.checkpoint_every.value_or(options.every_seconds);
    options.resume = arguments_.resume;
    options.log = [this](const std::string& news) {
      bar_.erase();
      std::cerr << "coset: " + detail::printable(news) + '\n';
    };
    options.overlaps = &records_[0].extras.overlaps;
    options.overlap_strings = inputs_.settings.overlap_strings;
    return options;
  }

  /// Takes the result of a run of `differentiate`, which ends only after its last step.
  void add_gradient(GradientResult result) {
    Record& record = records_.at(present_);
    record.steps = std::move(result.steps);
    record.extras.gradient = std::move(result.gradient);
    end_observable();
  }

  /// Prints the overlaps of the present observable. That happens at the end of each, so call it if a run ends early.
  void print_overlaps() {
    bar_.erase();
    const auto& overlaps = records_.at(present_).extras.overlaps;
    if (!arguments_.json && !overlaps.empty()) print_overlap_table(inputs_.settings.overlap_strings, overlaps);
  }

  /// One for each observable. Those that were not reached have no steps.
  const std::vector<Record>& records() const { return records_; }

 private:
  void add_step(const StepReport& report) {
    std::vector<StepReport>& steps = records_.at(present_).steps;
    steps.push_back(report);
    if (!arguments_.json) {
      bar_.erase();
      print(step_row(inputs_.settings, steps.size(), report));
    }
    if (steps.size() == inputs_.settings.options.repeat && !arguments_.gradient) end_observable();
  }

  void begin_observable() {
    if (arguments_.json) return;
    const RunSettings& settings = inputs_.settings;
    if (present_ > 0) print("\n");
    print(observable_heading(settings, records_.size() > 1 ? records_[present_].observable : "",
                             inputs_.observables[present_].size(), shortest_text(settings.options.cutoff), backend_) +
          step_heads(settings));
  }

  void end_observable() {
    Record& record = records_[present_];
    record.is_finished = true;
    print_overlaps();
    if (!arguments_.json && record.extras.gradient) print(gradient_table(inputs_, *record.extras.gradient));

    if (const ObservableSize size(inputs_.observables[present_]); size.bound_says_nothing(record.steps.back())) {
      record.norm_kept = size.norm_kept(record.steps.back());
    }
    const std::string notes = truncation_notes(record, inputs_.settings.options);
    if (!notes.empty() && !arguments_.json) print('\n' + notes);
    if (!notes.empty() && arguments_.json) {
      std::cerr << "coset: " << (records_.size() > 1 ? detail::printable(record.observable) + ": " : "") << notes;
    }
    if (++present_ < records_.size()) begin_observable();
  }

  const RunArguments& arguments_;
  const Inputs& inputs_;
  std::string backend_;
  ProgressBar bar_;
  std::vector<Record> records_;
  std::size_t present_ = 0;
};

/// Returns nothing for a gradient or for several observables, since those calls keep no final sum.
std::optional<PropagateResult> compute(const RunArguments& arguments, const Inputs& inputs, const Backend& backend,
                                       const CheckpointOptions& signals, Recorder& recorder) {
  PropagateOptions options = recorder.options();
  std::optional<CheckpointFile> checkpoint;
  if (arguments.checkpoint) {
    options.checkpoint = &checkpoint.emplace(*arguments.checkpoint, recorder.connect(signals));
  }
  if (arguments.gradient) {
    for (const PauliSum& observable : inputs.observables) {
      recorder.add_gradient(backend.differentiate(inputs.circuit(), observable, options));
    }
  } else if (inputs.observables.size() > 1) {
    backend.expectation_values(inputs.circuit(), inputs.observables, options);
  } else {
    return backend.propagate(inputs.circuit(), inputs.observables[0], options);
  }
  return {};
}

std::string advice(const MemoryBudgetExceeded& stop, const RunArguments& arguments) {
  std::string text = stop.what();
  if (arguments.output) text += "\nNothing was written to " + *arguments.output + '.';
  if (stop.suggested_cutoff() == 0) return text;
  if (!arguments.options.raise_cutoff && !arguments.gradient) {
    text += "\nWith --max-memory SIZE, a run raises its cutoff as far as it must, and finishes.";
  }
  return text + "\nRun it again with --cutoff " + shortest_text(stop.suggested_cutoff());
}

void run(RunArguments& arguments) {
  complete(arguments);
  // A closed pipe must not cost a file.
  if (arguments.output || arguments.checkpoint) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const CheckpointOptions signals = arguments.checkpoint ? catch_checkpoint_signals() : CheckpointOptions();
  std::optional<Backend> backend;
  const Inputs inputs = load_inputs(arguments, backend);
  const RunSettings& settings = inputs.settings;
  // Of two runs with one output, only the last would leave a result.
  const auto output_lock =
      arguments.output
          ? detail::take_shared_file(detail::Ranks::of(arguments.options.communicator), *arguments.output, "result")
          : nullptr;
  Recorder recorder(arguments, inputs, backend->description());

  std::optional<PropagateResult> result;
  try {
    result = compute(arguments, inputs, *backend, signals, recorder);
  } catch (const MemoryBudgetExceeded& stop) {
    recorder.print_overlaps();
    if (arguments.json) print_json(settings, recorder.records(), stop);
    throw StoppedAtBudget(advice(stop, arguments));
  } catch (const RunInterrupted& stop) {
    recorder.print_overlaps();
    if (arguments.json) print_json(settings, recorder.records(), stop.what());
    throw;
  }

  // The JSON comes last, so that it can tell of a file that was not written.
  try {
    if (arguments.output) {
      if (!result) result = backend->propagate(inputs.circuit(), settings.observable, settings.options);
      write_result(*arguments.output, settings, *result, recorder.records()[0].extras);
    }
  } catch (const std::exception& error) {
    if (arguments.json) print_json(settings, recorder.records(), error.what());
    throw;
  }
  if (arguments.json) {
    print_json(settings, recorder.records());
  } else if (arguments.output) {
    print("\nwrote " + *arguments.output + '\n');
  }
}

Subcommand describe_run(std::string name, std::string summary, bool is_evolution) {
  const auto arguments = std::make_shared<RunArguments>();
  RunArguments& to = *arguments;
  const Flags own = {
      {"--max-memory", "SIZE", "Stay within SIZE, such as 8G, by raising the cutoff as far as needed",
       [&](const FlagValue& value) {
         to.options.memory_budget = parse_size(value.flag, value.text);
         to.options.raise_cutoff = true;
       }},
      {"--overlap", "TEXT_OR_FILE", "After each step, report the sum's overlap with each term of this sum",
       [&](const FlagValue& value) { to.overlap = value.text; }},
      {"--gradient", "", "Also give the derivative of the value by each angle",
       [&](const FlagValue&) { to.gradient = true; }},
      {"--output", "FILE.h5", "Write the final sum, the history and the settings as HDF5",
       [&](const FlagValue& value) { to.output = value.path(); }},
      {"--checkpoint", "FILE.h5", "Save the run at intervals and on SIGUSR1; on SIGTERM or SIGINT, save it and stop",
       [&](const FlagValue& value) { to.checkpoint = value.path(); }},
      {"--checkpoint-every", "SECONDS", fmt::format("That interval (default {})", CheckpointOptions{}.every_seconds),
       [&](const FlagValue& value) { to.checkpoint_every = value.magnitude(); }},
      {"--resume", "", "Go on from the checkpoint, or start afresh if there is none",
       [&](const FlagValue&) { to.resume = true; }},
  };
  std::vector<Flags> flags = {{is_evolution ? hamiltonian_argument(to) : circuit_argument(to)},
                              is_evolution ? evolution_flags(to, Flag::Count::once) : Flags(),
                              input_flags(to),
                              option_flags(to, is_evolution ? detail::OptionRow::only_for_circuits : 0U),
                              own,
                              backend_flags(to),
                              {json_flag(to)}};
  return {std::move(name), std::move(summary), std::move(flags), [arguments] { run(*arguments); },
          "--observable may be given several times. Without --max-memory, a run stops at 80% of the free memory, or at "
          "the size in COSET_MEMORY_BUDGET."};
}

}  // namespace

Subcommand run_command() {
  return describe_run("run", "Compute the expectation value of an observable after a circuit", false);
}

Subcommand evolve_command() { return describe_run("evolve", "Follow an observable in time under a Hamiltonian", true); }

}  // namespace coset::drivers

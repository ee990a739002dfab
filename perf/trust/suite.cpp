// The suite `trust`: what the uncertainty and the guided rule cost.
#include <algorithm>
#include <cmath>
#include <string>

#include "harness.hpp"
#include "propagate/coset_run.hpp"

namespace coset::perf {
namespace {

/// A workload, whose runs share a workspace as those of a ladder do.
class Runs {
 public:
  Runs(const Session& session, const std::string& workload)
      : backend_(session.backend),
        case_(case_named(workload + session.size<std::string>("/quick", "/small", "/large"))),
        circuit_(case_.step().circuit) {}

  double cutoff() const { return case_.run.cutoff; }

  /// The last report of the fastest of some runs, with the seconds of the whole call.
  StepReport fastest(PropagateOptions options, int runs = 2) {
    options.repeat = case_.run.repeat;
    options.state = case_.state;
    options.workspace = &workspace_;
    StepReport best{.seconds = HUGE_VAL};
    for (int run = 0; run < runs; ++run) {
      StepReport last;
      const double seconds =
          seconds_of([&] { last = report_on(backend_, circuit_, {PauliSum{{case_.run.observable, 1}}}, options); });
      last.seconds = seconds;
      if (seconds < best.seconds) best = last;
    }
    return best;
  }

 private:
  Backend backend_;
  Case case_;
  Circuit circuit_;
  PropagateWorkspace workspace_;
};

Measurement measure_uncertainty(const std::string& name, Runs& runs, const StepReport& plain) {
  const StepReport with = runs.fastest({.cutoff = runs.cutoff()});
  return {name,
          with.seconds,
          "one pass",
          plain.seconds,
          {{"value", with.value}, {"uncertainty", with.uncertainty}, {"cost", with.seconds / plain.seconds}}};
}

/// The guided run gets a cutoff at which it has about the meetings of the plain one.
Measurement measure_guided(const std::string& name, Runs& runs, const StepReport& plain) {
  PropagateOptions options{.cutoff = runs.cutoff(), .rule = TruncationRule::guided, .uncertainty = false};
  const auto work = [](const StepReport& report) { return static_cast<double>(report.meetings); };
  StepReport guided = runs.fastest(options, 1);
  double slope = 1.8;  // of the logarithm of the work against that of the cutoff
  for (int tries = 0; tries < 4 && work(guided) < 0.75 * work(plain); ++tries) {
    const double step = std::min(std::log(work(plain) / work(guided)) / slope, 3.0);
    options.cutoff *= std::exp(-step);
    const StepReport finer = runs.fastest(options, 1);
    slope = std::max(0.5, std::log(work(finer) / work(guided)) / step);
    guided = finer;
  }
  guided.seconds = std::min(guided.seconds, runs.fastest(options, 1).seconds);
  return {name,
          guided.seconds,
          "the plain rule",
          plain.seconds,
          {{"value", guided.value},
           {"meetings", work(guided)},
           {"peer_meetings", work(plain)},
           {"cost", guided.seconds / work(guided) / (plain.seconds / work(plain))}}};
}

// `cost` is the time over the peer's: in all for the uncertainty, and for each meeting for the guided rule.
void run_suite(Session& session) {
  for (const std::string workload : {"tilted", "ising2d", "kicked", "heisenberg", "ansatz", "scrambled", "molecule"}) {
    const std::string uncertainty = "uncertainty-" + workload;
    const std::string guided = "guided-" + workload;
    const bool wants_uncertainty = session.wants(uncertainty);
    const bool wants_guided = session.wants(guided);
    if (!wants_uncertainty && !wants_guided) continue;
    Runs runs(session, workload);
    const StepReport plain = runs.fastest({.cutoff = runs.cutoff(), .uncertainty = false});
    if (wants_uncertainty) session.record(measure_uncertainty(uncertainty, runs, plain));
    if (wants_guided) session.record(measure_guided(guided, runs, plain));
  }
}

const Registration registration("trust", {"what the uncertainty and the guided rule cost", run_suite});

}  // namespace
}  // namespace coset::perf

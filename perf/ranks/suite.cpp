// The suite `ranks`: runs on many ranks of this machine. docs/clusters.md explains its cases.
#include <cmath>
#include <stdexcept>
#include <string>

#include "harness.hpp"
#include "launch.hpp"

namespace coset::perf {
namespace {

double ratio(std::uint64_t part, std::uint64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

void require_same(const std::string& name, const StepReport& one, const StepReport& other, double tolerance) {
  if (one.terms == other.terms && std::abs(one.value - other.value) <= tolerance) return;
  throw std::runtime_error(name + ": the two runs disagree");
}

/// Of the last step alone, in which the sum is dense.
StepReport last_step(const Launch& launch) {
  const std::vector<StepReport> steps = run_launched(launch);
  StepReport last = steps.back();
  const StepReport& before = steps.at(steps.size() - 2);
  last.seconds -= before.seconds;
  last.exchange.rows_sent -= before.exchange.rows_sent;
  return last;
}

Measurement measure_premerge(const std::string& name, Launch launch) {
  launch.way = Exchange::export_rows;
  const StepReport merged = last_step(launch);
  launch.premerge = false;
  const StepReport unmerged = last_step(launch);
  launch.way = Exchange::regroup;
  const StepReport regrouped = last_step(launch);
  require_same(name, merged, unmerged, 1e-12);
  require_same(name, regrouped, unmerged, 0);
  return {name,
          merged.seconds,
          "no premerge",
          unmerged.seconds,
          {{"terms", static_cast<double>(merged.terms)},
           {"fewer rows", ratio(unmerged.exchange.rows_sent, merged.exchange.rows_sent)},
           {"rows/regroup's", ratio(merged.exchange.rows_sent, regrouped.exchange.rows_sent)},
           {"regroup seconds", regrouped.seconds}}};
}

/// Against one rank with `threads` threads.
Measurement measure_scaling(const std::string& name, const Launch& launch, int threads) {
  const StepReport alone = run_launched({launch.case_name, launch.backend, 1, threads}).back();
  const std::vector<StepReport> steps = run_launched(launch);
  const StepReport& last = steps.back();
  require_same(name, last, alone, 0);
  std::uint64_t most_rounds = steps[0].exchange.rounds;
  for (std::size_t step = 1; step < steps.size(); ++step) {
    most_rounds = std::max(most_rounds, steps[step].exchange.rounds - steps[step - 1].exchange.rounds);
  }
  return {name,
          last.seconds,
          "one rank",
          alone.seconds,
          {{"terms", static_cast<double>(last.terms)},
           {"exchanges/step", static_cast<double>(most_rounds)},
           {"fullest/mean", ratio(last.exchange.fullest_rank * launch.ranks, last.terms)},
           {"memory ratio", ratio(last.peak_bytes, alone.peak_bytes)},
           {"bytes sent", static_cast<double>(last.exchange.bytes_sent)},
           {"packing", last.exchange.packing_seconds},
           {"waiting", last.exchange.waiting_seconds},
           {"receiving", last.exchange.receiving_seconds}}};
}

void run_ranks(Session& session) {
  const bool is_device = session.backend() == Backend::cuda;
  const std::string su4 = session.quick() ? "su4/8" : "su4/10";
  for (const int ranks : {2, 3, 4}) {
    const std::string name = su4 + "/" + std::to_string(ranks) + "-ranks";
    if (session.wants(name)) session.record(measure_premerge(name, {su4, session.backend(), ranks}));
  }

  // A rank for each thread, and 16 however few the cores are, which says nothing of time but all of balance.
  const int threads = host_threads(session.backend());
  std::vector<int> counts{is_device ? 2 : std::max(2, threads)};
  if (!is_device && threads != 16) counts.push_back(16);
  std::vector<std::string> sizes{session.quick() ? "quick" : "small"};
  if (!session.quick() && (is_device || threads >= 16)) sizes.emplace_back("large");
  for (const std::string& size : sizes) {
    for (const std::string workload : {"tilted/", "kicked/"}) {
      for (const int ranks : counts) {
        const std::string name = workload + size + "/" + std::to_string(ranks) + "-ranks";
        if (!session.wants(name)) continue;
        session.record(measure_scaling(name, {workload + size, session.backend(), ranks}, threads));
      }
    }
  }
}

const Registration ranks_registration({"ranks", "runs on many ranks, against one rank or no premerge", run_ranks});

}  // namespace
}  // namespace coset::perf

// The suite `propagate`.
#include <coset/simulation/engine/overrides.hpp>
#include <coset/simulation/propagate.hpp>

#include "agreement.hpp"
#include "harness.hpp"
#include "hash_table_peer.hpp"
#include "with_space.hpp"
#include "workloads.hpp"

namespace coset::perf {
namespace {

/// Runs Coset, and keeps only the report, so that the sum is freed before the next run.
StepReport run_coset(Backend backend, const Step& step, const Run& run, const std::string& state, bool portable) {
  const PauliSum observable{{run.observable, 1}};
  const PropagateOptions options{.repeat = run.repeat, .cutoff = run.cutoff, .state = state};
  StepReport report;
  with_space(backend, [&](const auto& space) {
    report = detail::propagate(space, step.circuit, observable, options, {.portable = portable}).steps.back();
  });
  return report;
}

Measurement measure(const Session& session, const Workload& workload) {
  const Backend backend = session.backend();
  const Step step = workload.step();
  const Run& run = session.quick() ? workload.quick : backend == Backend::cuda ? workload.large : workload.small;

  StepReport ours;
  StepReport peer;
  Measurement measurement;
  measurement.name = workload.name;
  measurement.seconds = seconds_of([&] { ours = run_coset(backend, step, run, workload.state, false); });
  if (session.quick()) {
    measurement.peer = "hash table, one thread";
    measurement.peer_seconds = seconds_of([&] { peer = propagate_with_hash_table(step, run, workload.state); });
  } else {  // where the hash table would take minutes or hours
    measurement.peer = "portable Kokkos kernels";
    measurement.peer_seconds = seconds_of([&] { peer = run_coset(backend, step, run, workload.state, true); });
  }
  check_agreement(workload.name, ours, peer);
  measurement.extra = {{"terms", static_cast<double>(ours.terms)},
                       {"value", ours.value},
                       {"peak_bytes", static_cast<double>(ours.peak_bytes)}};
  return measurement;
}

void run_suite(Session& session) {
  const std::vector<Workload> all = workloads();
  // Threads start and device code loads on first use.
  run_coset(session.backend(), all.front().step(), all.front().quick, all.front().state, false);
  for (const Workload& workload : all) {
    if (session.wants(workload.name)) session.record(measure(session, workload));
  }
}

const Registration registration({"propagate", "whole runs of eight benchmark circuits", run_suite});

}  // namespace
}  // namespace coset::perf

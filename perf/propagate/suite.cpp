// The suite `propagate`. peers/compare.py runs the same cases beside other simulators.
#include "agreement.hpp"
#include "coset_run.hpp"
#include "harness.hpp"
#include "hash_table_peer.hpp"

namespace coset::perf {
namespace {

Measurement measure(const Session& session, const Case& chosen) {
  const StepReport ours = prepare_coset(session.backend(), chosen)();
  StepReport peer;
  if (session.quick()) {
    const Step step = chosen.step();
    const double seconds = seconds_of([&] { peer = propagate_with_hash_table(step, chosen.run, chosen.state); });
    peer.seconds = seconds;
  } else {  // where the hash table would take minutes or hours
    peer = prepare_coset(session.backend(), chosen, {.portable = true})();
  }
  check_agreement(chosen.name, ours, peer);
  return {.name = chosen.name,
          .seconds = ours.seconds,
          .peer = session.quick() ? "hash table, one thread" : "portable Kokkos kernels",
          .peer_seconds = peer.seconds,
          .extra = {{"terms", static_cast<double>(ours.terms)},
                    {"value", ours.value},
                    {"peak_bytes", static_cast<double>(ours.peak_bytes)}}};
}

void run_suite(Session& session) {
  const std::string size = session.quick() ? "/quick" : session.backend() == Backend::cuda ? "/large" : "/small";
  for (const Case& each : cases()) {
    if (each.name.ends_with(size) && session.wants(each.name)) session.record(measure(session, each));
  }
}

const Registration registration({"propagate", "whole runs of the benchmark circuits", run_suite});

}  // namespace
}  // namespace coset::perf

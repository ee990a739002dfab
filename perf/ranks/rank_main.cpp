// coset-perf-ranks CASE BACKEND THREADS WAY PREMERGE: one run for the suite `ranks`, which launches it.
#include <coset/simulation/comm/transport.hpp>

#include <fmt/format.h>

#include <string>
#include <vector>

#include "physics/brickwork.hpp"
#include "propagate/coset_run.hpp"
#include "step_line.hpp"

namespace coset::perf {
namespace {

Case case_or_brickwork(const std::string& name) {
  if (!name.starts_with("su4/")) return case_named(name);
  // The sum is dense after half as many steps as there are qubits.
  const Brickwork bricks{static_cast<Qubit>(std::stoul(name.substr(4)))};
  const Run run{fmt::format("Z{}", bricks.middle()), bricks.qubits / 2 + 1, 0};
  return {name, [=] { return Step{bricks.circuit(), {}, {}}; }, "", run};
}

void print_steps(const std::vector<std::string>& words, const Communicator& ranks) {
  PropagateOptions options{
      .communicator = ranks, .exchange = static_cast<Exchange>(std::stoi(words.at(3))), .premerge = words.at(4) == "1"};
  options.on_step = [&](StepReport step) {
    if (ranks.rank() == 0) for_each_field(step, [](auto field) { fmt::print("{}\n", field); });
  };
  run_with_kokkos(std::stoi(words.at(2)),
                  [&] { prepare_coset(backend_named(words.at(1)), case_or_brickwork(words.at(0)), options)(); });
}

}  // namespace
}  // namespace coset::perf

int main(int argc, char** argv) try {
  coset::perf::print_steps({argv + 1, argv + argc},
                           coset::Communicator::from_fortran_handle(coset::detail::start_mpi()));
  coset::detail::end_mpi();
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "coset-perf-ranks: {}\n", error.what());
  return 1;
}

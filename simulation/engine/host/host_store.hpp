#pragma once

#include <coset/simulation/engine/host/instruction_set.hpp>
#include <coset/simulation/engine/term_store.hpp>

#include <functional>
#include <memory>

namespace coset::detail {

/// The threads of a host execution space.
struct HostThreads {
  int count = 1;
  /// Calls `work(worker)` for each worker under `workers`, in parallel, and waits. `work` does not throw.
  std::function<void(const char* label, int workers, const std::function<void(int)>& work)> run;
  /// See select_rank.
  std::function<Rank(Rank* ranks, std::uint64_t count, std::uint64_t above)> select;
};

/// The tuned host back end. A pass shares the rows out among bins of whole classes, and then takes each bin through all
/// gates while it lies in one core's cache.
std::unique_ptr<TermStore> make_host_store(const StoreSettings& settings, HostThreads threads,
                                           InstructionSet instructions = best_instruction_set());

}  // namespace coset::detail

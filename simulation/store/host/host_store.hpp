#pragma once

#include <coset/simulation/store/host/host_execution.hpp>
#include <coset/simulation/store/host/loops/instruction_set.hpp>
#include <coset/simulation/store/term_store.hpp>

#include <memory>

namespace coset::detail {

/// The tuned host back end. A pass shares the rows out among bins of whole classes, and then takes each bin through all
/// gates while it lies in one core's cache.
std::unique_ptr<TermStore> make_host_store(const StoreSettings& settings, HostExecution execution,
                                           InstructionSet instructions = best_instruction_set());

}  // namespace coset::detail

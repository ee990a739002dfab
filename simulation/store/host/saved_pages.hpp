// The host back end's loops for what a gradient keeps beside the sum (see saved_terms.hpp).
#pragma once

#include <coset/simulation/store/host/workers.hpp>
#include <coset/simulation/store/saved_terms.hpp>

#include <cstdint>
#include <span>

namespace coset::detail {

/// Returns uninitialized words, of which the first `uncounted` are free. They are no Kokkos view, since a thread that
/// is short of memory may have to free them in the middle of a kernel.
HeldWords hold_on_host(std::uint64_t words, MemoryBudget& budget, std::uint64_t uncounted = 0);

SumCopy copy_pages(PageGroup& group, std::span<const Word> support, Workers& workers, MemoryBudget& budget);

/// Appends the rows of a copy, in the given shape, to the workers' `done`.
void write_copy(const SumCopy& copy, RowShape shape, Workers& workers);

SavedAdjoints tabulate_adjoints(PageGroup& group, RowShape shape, Workers& workers, MemoryBudget& budget);
void look_up_adjoints(const AdjointTable& table, PageGroup& group, RowShape shape, Workers& workers);

}  // namespace coset::detail

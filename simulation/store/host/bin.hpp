#pragma once

#include <coset/simulation/store/host/bin_arrays.hpp>
#include <coset/simulation/store/host/bin_program.hpp>
#include <coset/simulation/store/host/page_pool.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// A bin is some whole classes, few enough to stay in a core's cache. Each thread has one of these objects, which takes
/// bin after bin through a window.
class Bin {
 public:
  /// The totals of the bins that a thread has finished in this pass.
  struct Yield {
    Dropped dropped;
    std::uint64_t entries = 0;               ///< the sum over the bins of the most entries that each held
    std::vector<Word> support;               ///< a key with every bit of the new terms
    std::vector<std::uint64_t> slopes = {};  ///< see PassOutcome
    std::uint64_t largest = 0;               ///< the most entries that one bin held
    std::uint64_t loaded = 0;                ///< the rows that `entries` grew from
    bool is_full = false;                    ///< whether a bin found too few free rows
  };

  /// Where a bin's result goes.
  struct Output {
    PageWriter& rows;
    PagePool::Cache& pages;
    Yield& yield;
    std::atomic<std::int64_t>* free_rows;  ///< by how many the sum may still grow; null if only the budget limits it
  };

  Bin(MemoryBudget& budget, HostExecution::Allocate allocate) : arrays_{&budget, allocate} {}

  /// Takes the rows of some chains of pages through the window. Returns false, having written and counted nothing, if
  /// they outgrow the room or the free rows. Throws BudgetReached.
  bool run(const BinProgram& program, std::span<Page* const> chains, const Output& output);

  /// Call it between passes.
  void free_outgrown() { arrays_.outgrown.clear(); }

 private:
  BinArrays arrays_;
  std::vector<std::uint64_t> slopes_;
};

}  // namespace coset::detail

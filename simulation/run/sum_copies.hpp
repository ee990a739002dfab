#pragma once

#include <coset/simulation/store/term_store.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace coset::detail {

/// The copies of the sum that a gradient keeps on one rank, by the number of the stage that they come before.
///
/// A copy that is missing can be made again from an earlier one, or from the observable. So they take at most half of
/// the budget, and make way whenever anything else is short of memory.
class SumCopies {
 public:
  struct Found {
    std::size_t stage = 0;
    std::shared_ptr<const SumCopy> copy;  ///< null for stage 0, which starts from the observable
  };

  SumCopies(const std::shared_ptr<MemoryBudget>& whole, const std::weak_ptr<BlockCache>& cache);
  SumCopies(const SumCopies&) = delete;
  SumCopies& operator=(const SumCopies&) = delete;
  ~SumCopies();

  /// Copies the sum if there is room, or if giving up other copies makes it. No later stage may have a copy.
  void save(std::size_t stage, TermStore& store);

  /// Returns the last copy up to `stage` that all ranks have, and forgets those from `stage` on. All ranks make this
  /// call together.
  Found rewind_to(std::size_t stage, const Ranks& ranks);

 private:
  bool give_up_one();

  std::shared_ptr<MemoryBudget> whole_;
  MemoryBudget budget_;
  std::mutex mutex_;  // any thread of a pass may run short of memory
  std::map<std::size_t, std::shared_ptr<const SumCopy>> copies_;
  std::size_t present_ = 0;  // the stage that the sum has come to
};

}  // namespace coset::detail

#include <coset/simulation/run/sum_copies.hpp>

#include <iterator>
#include <limits>
#include <new>

namespace coset::detail {

SumCopies::SumCopies(const std::shared_ptr<MemoryBudget>& whole, const std::weak_ptr<BlockCache>& cache)
    : whole_(whole), budget_(whole->limit() / 2, cache, whole) {
  whole_->on_shortage([this] { return give_up_one(); });
}

SumCopies::~SumCopies() { whole_->on_shortage({}); }

void SumCopies::save(std::size_t stage, TermStore& store) {
  present_ = stage;
  const std::uint64_t bytes = store.own_size() * store.format().row_words() * sizeof(Word);
  if (bytes > budget_.left() + budget_.held()) return;
  try {
    copies_.emplace(stage, std::make_shared<const SumCopy>(store.copy_out(budget_)));
  } catch (const std::bad_alloc&) {
    return;  // the way back makes it again
  }
}

SumCopies::Found SumCopies::rewind_to(std::size_t stage, const Ranks& ranks) {
  Found found{stage, nullptr};
  for (bool all_have_it = false; !all_have_it;) {
    const auto after = copies_.upper_bound(found.stage);
    const std::size_t own = after == copies_.begin() ? 0 : std::prev(after)->first;
    found.stage = ranks.least(own);
    all_have_it = ranks.most(own) == found.stage;
  }
  if (found.stage > 0) found.copy = copies_.at(found.stage);
  copies_.erase(found.stage == stage ? copies_.lower_bound(stage) : copies_.upper_bound(found.stage), copies_.end());
  present_ = found.stage;
  return found;
}

// The copy that goes is the one that leaves the smallest gap for its distance from the present. Gaps then grow
// geometrically into the past, and by the time that the way back comes to a long one, there is room to fill it.
bool SumCopies::give_up_one() {
  const std::scoped_lock lock(mutex_);
  auto weakest = copies_.end();
  double least_worth = std::numeric_limits<double>::infinity();
  std::size_t earlier = 0;
  for (auto copy = copies_.begin(); copy != copies_.end(); earlier = (copy++)->first) {
    const std::size_t later = std::next(copy) == copies_.end() ? present_ : std::next(copy)->first;
    const double worth = static_cast<double>(later - earlier) / static_cast<double>(present_ - copy->first + 1);
    if (worth >= least_worth) continue;
    least_worth = worth;
    weakest = copy;
  }
  if (weakest == copies_.end()) return false;
  copies_.erase(weakest);
  return true;
}

}  // namespace coset::detail

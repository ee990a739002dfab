#include <coset/simulation/store/host/page_pool.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

namespace coset::detail {
namespace {

/// Every thread has a page open for every bin, so pages are small.
constexpr std::size_t least_page_bytes = 2048;
constexpr std::size_t least_page_rows = 8;
constexpr std::size_t least_batch_pages = 16;
constexpr std::size_t system_page_bytes = 4096;
constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t most_slab_bytes = 64 << 20;

}  // namespace

PagePool::PagePool(MemoryBudget& budget, HostExecution::Allocate allocate, int most_row_words)
    : budget_(budget),
      allocate_(allocate),
      page_bytes_(
          std::max(least_page_bytes, std::bit_ceil(sizeof(Page) + least_page_rows * most_row_words * sizeof(Word)))) {}

void PagePool::refill(std::vector<Page*>& pages) {
  std::unique_lock lock(mutex_);
  if (free_.empty()) free_fresh_pages(lock);
  const std::size_t batch_pages = total_bytes_ >= huge_page_bytes ? most_cached_pages / 2 : least_batch_pages;
  const auto first = free_.end() - static_cast<std::ptrdiff_t>(std::min(batch_pages, free_.size()));
  pages.assign(first, free_.end());
  free_.erase(first, free_.end());
}

void PagePool::drain(std::vector<Page*>& pages) {
  const std::lock_guard lock(mutex_);
  const auto middle = pages.begin() + std::ssize(pages) / 2;
  free_.insert(free_.end(), pages.begin(), middle);
  pages.erase(pages.begin(), middle);
}

void PagePool::free_fresh_pages(std::unique_lock<std::mutex>& lock) {
  if (fresh_.empty()) add_slab();
  const std::span<std::byte> part = fresh_.first(std::min(fresh_.size(), std::max(huge_page_bytes, page_bytes_)));
  fresh_ = fresh_.subspan(part.size());
  // Threads that shared an untouched huge page would all wait while the system clears it, so each faults in its own.
  // Near the budget that could make another thread fail for want of these very pages.
  if (part.size() >= huge_page_bytes && budget_.left() > budget_.limit() / 2) {
    lock.unlock();
    for (std::size_t byte = 0; byte < part.size(); byte += system_page_bytes) part[byte] = std::byte{0};
    lock.lock();
  }
  for (std::size_t end = part.size(); end > 0; end -= page_bytes_) {
    free_.push_back(reinterpret_cast<Page*>(&part[end - page_bytes_]));
  }
}

void PagePool::add_slab() {
  std::size_t bytes = std::max(least_batch_pages * page_bytes_, std::min(total_bytes_ / 8, most_slab_bytes));
  if (total_bytes_ >= huge_page_bytes) bytes = std::max(bytes, huge_page_bytes);
  bytes = std::max<std::size_t>(page_bytes_,
                                std::bit_floor(std::min<std::uint64_t>({bytes, budget_.left(), budget_.limit() / 32})));

  Slab slab{budget_.claim(bytes),
            allocate_("coset::term_pages", bytes, bytes >= huge_page_bytes ? huge_page_bytes : 64)};
#ifdef MADV_HUGEPAGE
  // Scattering to thousands of bins would otherwise miss the TLB on every row.
  if (bytes >= huge_page_bytes) madvise(slab.memory.get(), bytes, MADV_HUGEPAGE);
#endif
  fresh_ = {slabs_.emplace_back(std::move(slab)).memory.get(), bytes};
  total_bytes_ += bytes;
}

void PageChain::start_page(int row_words, PagePool::Cache& pages) {
  newest_ = new (pages.take()) Page{newest_, pages.pool().rows_per_page(row_words)};
  at_ = newest_->words();
  end_ = at_ + newest_->rows * row_words;
  room_ += newest_->rows * row_words;
}

}  // namespace coset::detail

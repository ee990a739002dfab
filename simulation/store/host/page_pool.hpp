#pragma once

#include <coset/simulation/store/host/host_execution.hpp>
#include <coset/simulation/store/memory_budget.hpp>
#include <coset/simulation/terms/row.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace coset::detail {

/// The header of a page. Its rows follow it in memory.
struct Page {
  Page* next;
  std::size_t rows;

  Word* words() { return reinterpret_cast<Word*>(this + 1); }
  const Word* words() const { return reinterpret_cast<const Word*>(this + 1); }
};

/// Pages of one size for all threads. A pass writes its output into the pages whose input it has just read, so the sum
/// is held once. Memory goes back to the system only with the pool.
class PagePool {
 public:
  static constexpr std::size_t most_cached_pages = 128;

  PagePool(MemoryBudget& budget, HostExecution::Allocate allocate, int most_row_words);

  std::size_t page_bytes() const { return page_bytes_; }
  std::size_t rows_per_page(int row_words) const { return (page_bytes_ - sizeof(Page)) / sizeof(Word) / row_words; }

  /// One thread's free pages. The page that was given last is taken first, while it is still in the processor's cache.
  class Cache {
   public:
    explicit Cache(PagePool& pool) : pool_(&pool) {}

    /// Throws BudgetReached.
    Page* take() {
      if (free_.empty()) pool_->refill(free_);
      Page* const page = free_.back();
      free_.pop_back();
      return page;
    }

    void give(Page* page) {
      free_.push_back(page);
      if (free_.size() >= most_cached_pages) pool_->drain(free_);
    }

    const PagePool& pool() const { return *pool_; }

   private:
    PagePool* pool_;
    std::vector<Page*> free_;
  };

 private:
  struct Slab {
    MemoryBudget::Claim claim;
    HostBytes memory;
  };

  void refill(std::vector<Page*>& pages);
  void drain(std::vector<Page*>& pages);
  void add_slab();
  void free_fresh_pages(std::unique_lock<std::mutex>& lock);

  MemoryBudget& budget_;
  HostExecution::Allocate allocate_;
  std::size_t page_bytes_;
  std::mutex mutex_;
  std::vector<Slab> slabs_;
  std::size_t total_bytes_ = 0;
  std::span<std::byte> fresh_;  // the part of the last slab that has never been free
  std::vector<Page*> free_;
};

COSET_INLINE void prefetch_page(const Page* page, const PagePool& pool) {
  for (std::size_t byte = 0; byte < pool.page_bytes(); byte += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(page) + byte);
}

/// Appends rows to a chain of pages, which runs from the newest page to the oldest.
class PageChain {
 public:
  /// Room for one more row.
  COSET_INLINE Word* append(int row_words, PagePool::Cache& pages) {
    if (at_ == end_) start_page(row_words, pages);
    Word* const row = at_;
    at_ += row_words;
    return row;
  }

  struct Room {
    Word* rows;
    std::size_t count;
  };

  /// Room for at least one more row, and at most `most`.
  COSET_INLINE Room append_up_to(std::size_t most, int row_words, PagePool::Cache& pages) {
    if (at_ == end_) start_page(row_words, pages);
    const Room room{at_, std::min(most, static_cast<std::size_t>(end_ - at_) / row_words)};
    at_ += room.count * row_words;
    return room;
  }

  /// Hands over the pages and becomes empty.
  Page* release(int row_words) {
    if (newest_ != nullptr) newest_->rows = static_cast<std::size_t>(at_ - newest_->words()) / row_words;
    at_ = end_ = nullptr;
    room_ = 0;
    return std::exchange(newest_, nullptr);
  }

  /// The number of words in all rows.
  std::size_t words() const { return room_ - static_cast<std::size_t>(end_ - at_); }

  /// Whether the next row starts a new page.
  bool is_full() const { return at_ == end_; }

 private:
  void start_page(int row_words, PagePool::Cache& pages);

  Word* at_ = nullptr;
  Word* end_ = nullptr;
  Page* newest_ = nullptr;
  std::size_t room_ = 0;  // in words, of all pages
};

/// Appends rows to a list of pages that threads can share out by position.
class PageWriter {
 public:
  COSET_INLINE Word* append(int row_words, PagePool::Cache& pages) {
    if (open_.is_full()) adopt(open_.release(row_words));
    return open_.append(row_words, pages);
  }

  COSET_INLINE PageChain::Room append_up_to(std::size_t most, int row_words, PagePool::Cache& pages) {
    if (open_.is_full()) adopt(open_.release(row_words));
    return open_.append_up_to(most, row_words, pages);
  }

  /// Takes over a chain of pages.
  void adopt(Page* chain) {
    for (; chain != nullptr; chain = chain->next) {
      pages_.push_back(chain);
      rows_ += chain->rows;
    }
  }

  /// Moves all pages to the end of `pages`, and returns the number of rows in them.
  std::uint64_t move_to(std::vector<Page*>& pages, int row_words) {
    adopt(open_.release(row_words));
    pages.insert(pages.end(), pages_.begin(), pages_.end());
    pages_.clear();
    return std::exchange(rows_, 0);
  }

 private:
  PageChain open_;
  std::vector<Page*> pages_;
  std::uint64_t rows_ = 0;
};

}  // namespace coset::detail

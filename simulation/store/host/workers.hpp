// Shares work on pages out among the threads of a host execution space.
#pragma once

#include <coset/simulation/store/host/bin.hpp>
#include <coset/simulation/store/host/class_binner.hpp>
#include <coset/simulation/store/host/page_mapper.hpp>
#include <coset/simulation/store/host/tuning.hpp>
#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/store/term_store.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace coset::detail {

/// What one thread keeps from pass to pass.
struct alignas(64) Worker {
  Worker(PagePool& pool, MemoryBudget& budget, HostExecution::Allocate allocate) : pages(pool), bin(budget, allocate) {}

  PagePool::Cache pages;
  ClassBinner binner;
  PageMapper mapper;
  std::vector<PageChain> bins;
  std::vector<Page*> chains;  ///< of the bin at hand
  Bin bin;
  Bin::Yield yield;
  PageWriter done;
  PageWriter handed_back;
};

struct PageGroup {
  std::vector<Page*> pages;
  std::uint64_t rows = 0;
};

class Workers {
 public:
  Workers(int count, const HostExecution& execution, PagePool& pool, MemoryBudget& budget)
      : execution_(execution), pool_(pool) {
    for (int worker = 0; worker < count; ++worker) workers_.emplace_back(pool, budget, execution.allocate);
  }

  std::size_t size() const { return workers_.size(); }
  Worker& operator[](std::size_t worker) { return workers_[worker]; }
  auto begin() { return workers_.begin(); }
  auto end() { return workers_.end(); }

  /// How many are worth starting for this much work.
  int workers_for(std::uint64_t entries) const {
    return static_cast<int>(std::clamp<std::uint64_t>(entries / host_tuning::least_entries_per_thread, 1, size()));
  }

  /// Calls `work(worker, task)` for each task, on whichever worker is free. The first exception stops all and is passed
  /// on.
  template <class Work>
  void for_each_task(const char* label, int workers, std::size_t tasks, Work&& work) {
    std::atomic<std::size_t> next = 0;
    std::exception_ptr failure;
    std::once_flag failed;
    const auto take_tasks = [&](int worker) {
      try {
        for (std::size_t task = next++; task < tasks; task = next++) work(workers_[worker], task);
      } catch (...) {
        next = tasks;
        std::call_once(failed, [&] { failure = std::current_exception(); });
      }
    };
    execution_.run(label, tasks <= 1 ? 1 : workers, std::cref(take_tasks));
    if (failure) std::rethrow_exception(failure);
  }

  template <class Work>
  void for_each_page_run(const char* label, int workers, PageGroup& group, Work&& work) {
    const std::span<Page*> pages = group.pages;
    for_each_task(label, workers, divide_up(pages.size(), pages_per_task), [&](Worker& worker, std::size_t task) {
      work(worker,
           pages.subspan(task * pages_per_task, std::min(pages_per_task, pages.size() - task * pages_per_task)));
    });
  }

  template <class Work>
  void for_each_page(const char* label, PageGroup& group, Work&& work) {
    for_each_page_run(label, workers_for(group.rows / 4), group, [&](Worker& worker, std::span<Page*> pages) {
      for (std::size_t page = 0; page < pages.size(); ++page) {
        if (page + 1 < pages.size()) prefetch_page(pages[page + 1], pool_);
        work(worker, pages[page]);
      }
    });
  }

 private:
  static constexpr std::size_t pages_per_task = 64;

  const HostExecution& execution_;
  const PagePool& pool_;
  std::vector<Worker> workers_;
};

/// The port of a host store, given its parts. Rows that are set aside lie in the workers' bins.
std::unique_ptr<RowPort> make_host_port(const TermStore& store, std::vector<PageGroup>& groups, Workers& workers,
                                        const PagePool& pool, InstructionSet instructions);

}  // namespace coset::detail

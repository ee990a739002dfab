#include <coset/simulation/store/host/saved_pages.hpp>

#include <algorithm>
#include <atomic>
#include <memory>

namespace coset::detail {
namespace {

/// What the allocator and the owners of a block take besides its words.
constexpr std::uint64_t bytes_beside_held_words = 256;

/// Calls `work(worker, begin, end)` for ranges that make up all numbers under `count`.
template <class Work>
void for_each_range(const char* label, std::uint64_t count, Workers& workers, Work&& work) {
  constexpr std::uint64_t length = 1 << 14;
  workers.for_each_task(
      label, workers.workers_for(count / 4), divide_up(count, length),
      [&](Worker& worker, std::size_t task) { work(worker, task * length, std::min(count, (task + 1) * length)); });
}

/// Calls `work(row)` for each row of a page that is `wanted`, once its slot of the table is on its way to the cache.
template <class Wanted, class Work>
void for_each_prefetched(const AdjointTable& table, Page* page, RowShape shape, Wanted&& wanted, Work&& work) {
  constexpr std::size_t together = 32;
  const auto row = [&](std::size_t i) { return page->words() + i * shape.row_words(); };
  for (std::size_t first = 0; first < page->rows; first += together) {
    const std::size_t end = std::min(page->rows, first + together);
    for (std::size_t i = first; i < end; ++i) {
      if (wanted(row(i))) __builtin_prefetch(table.at(table.first_slot(row(i))));
    }
    for (std::size_t i = first; i < end; ++i) work(row(i));
  }
}

}  // namespace

HeldWords hold_on_host(std::uint64_t words, MemoryBudget& budget, std::uint64_t uncounted) {
  struct Block {
    MemoryBudget::Claim claim;
    std::unique_ptr<Word[]> words;
  };
  const auto block = std::make_shared<Block>();
  if (words > uncounted) block->claim = budget.claim((words - uncounted) * sizeof(Word) + bytes_beside_held_words);
  block->words = std::make_unique_for_overwrite<Word[]>(words);
  return {block, block->words.get()};
}

SumCopy copy_pages(PageGroup& group, std::span<const Word> support, Workers& workers, MemoryBudget& budget) {
  SumCopy copy{{}, group.rows, {support.begin(), support.end()}};
  const int words = copy.shape().row_words();
  copy.words = hold_on_host(copy.rows * words, budget);
  std::atomic<std::uint64_t> written = 0;
  workers.for_each_page("coset::copy_sum", group, [&](Worker&, const Page* page) {
    std::copy_n(page->words(), page->rows * words, copy.words.get() + written.fetch_add(page->rows) * words);
  });
  return copy;
}

void write_copy(const SumCopy& copy, RowShape shape, Workers& workers) {
  const RowShape from = copy.shape();
  for_each_range("coset::load_copy", copy.rows, workers, [&](Worker& worker, std::uint64_t next, std::uint64_t end) {
    while (next < end) {
      const auto [rows, count] = worker.done.append_up_to(end - next, shape.row_words(), worker.pages);
      const Word* const source = copy.words.get() + next * from.row_words();
      next += count;
      if (from.key_words() == shape.key_words()) {
        std::copy_n(source, count * shape.row_words(), rows);
        continue;
      }
      for (std::size_t i = 0; i < count; ++i) {
        for (int w = 0; w < shape.row_words(); ++w)
          rows[i * shape.row_words() + w] = widened_word(source + i * from.row_words(), from, shape, w);
      }
    }
  });
}

SavedAdjoints tabulate_adjoints(PageGroup& group, RowShape shape, Workers& workers, MemoryBudget& budget) {
  const auto has_adjoint = [shape](const Word* row) { return AdjointTable::has_adjoint(shape, row); };
  std::atomic<std::uint64_t> rows = 0;
  workers.for_each_page("coset::count_adjoints", group, [&](Worker&, const Page* page) {
    std::uint64_t found = 0;
    for (std::size_t i = 0; i < page->rows; ++i) found += has_adjoint(page->words() + i * shape.row_words()) ? 1 : 0;
    rows += found;
  });

  AdjointTable table = AdjointTable::for_rows(rows, shape.key_words());
  const HeldWords memory = hold_on_host(table.word_count(), budget, small_table_words);
  table.words = memory.get();
  for_each_range(
      "coset::clear_adjoints", table.word_count(), workers,
      [&](Worker&, std::uint64_t begin, std::uint64_t end) { std::fill_n(table.words + begin, end - begin, 0); });
  const auto claim = [](Word* word, Word bits) {
    Word empty = 0;
    return std::atomic_ref(*word).compare_exchange_strong(empty, bits, std::memory_order_relaxed);
  };
  workers.for_each_page("coset::save_adjoints", group, [&](Worker&, Page* page) {
    for_each_prefetched(table, page, shape, has_adjoint, [&](const Word* row) { table.insert(row, claim); });
  });
  return {memory, table};
}

void look_up_adjoints(const AdjointTable& table, PageGroup& group, RowShape shape, Workers& workers) {
  workers.for_each_page("coset::restore_adjoints", group, [&](Worker&, Page* page) {
    for_each_prefetched(
        table, page, shape, [](const Word*) { return true; }, [&](Word* row) { table.restore(shape, row); });
  });
}

}  // namespace coset::detail

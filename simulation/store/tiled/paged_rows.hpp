#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/store/tiled/budgeted_buffer.hpp>
#include <coset/simulation/store/tiled/tile_pass.hpp>

#include <algorithm>
#include <bit>
#include <deque>
#include <vector>

namespace coset::detail {

/// Numbered rows in the memory of `Space`. They lie in pages, so that the array grows without a second copy of it.
template <class Space>
class PagedRows {
 public:
  PagedRows(const Space& space, MemoryBudget& budget, int row_words, int most_row_words)
      : space_(space), budget_(budget), row_words_(row_words) {
    const std::uint64_t page_bytes = std::min<std::uint64_t>(budget.limit() / 64, 16 << 20);
    shift_ =
        static_cast<int>(std::bit_width(std::max<std::uint64_t>(page_bytes / sizeof(Word) / most_row_words, 16))) - 1;
  }

  RowTable table() const { return {reinterpret_cast<Word* const*>(table_.data()), shift_}; }
  std::uint64_t page_rows() const { return std::uint64_t{1} << shift_; }
  std::uint64_t capacity() const { return pages_.size() * page_rows(); }

  /// Adds pages until there is room for `rows`, and perhaps for more, up to `most_rows`. Throws BudgetReached.
  void reserve(std::uint64_t rows, std::uint64_t most_rows) {
    if (rows <= capacity()) return;
    // Widening holds one slab twice, so slabs are a small part of the budget.
    const std::uint64_t most_pages = std::bit_floor(1 | budget_.limit() / 32 / page_bytes(row_words_));
    while (capacity() < rows) {
      const std::uint64_t end = std::min(growth_step(pages_.size() + 1, 1, 8), divide_up(most_rows, page_rows()));
      Slab slab = make_slab(std::min(end - pages_.size(), most_pages), row_words_);
      for (std::uint64_t page = 0; page < slab.pages; ++page) pages_.push_back(slab.page(page, page_bytes(row_words_)));
      slabs_.push_back(std::move(slab));
    }
    publish_table();
  }

  /// Pads the keys of the first `rows` rows with zeros, a slab at a time. If it throws, all rows are lost.
  void widen(std::uint64_t rows, RowShape from, RowShape to) {
    std::deque<Slab> narrow = std::exchange(slabs_, {});
    pages_.clear();
    row_words_ = to.row_words();
    for (std::uint64_t first = 0; first < rows; narrow.pop_front()) {
      const std::uint64_t count = std::min(rows - first, narrow.front().pages * page_rows());
      reserve(first + count, rows);
      copy_widened(narrow.front().page(0, 0), from, static_cast<std::uint32_t>(first), count, to);
      first += count;
      narrow.front().memory.release(space_);
    }
  }

  void copy_widened(const Word* narrow, RowShape from, std::uint32_t first, std::uint64_t count, RowShape to) const {
    const RowTable wide = table();
    for_each_index(
        space_, "coset::widen", count * to.row_words(), KOKKOS_LAMBDA(std::uint64_t index) {
          const std::uint64_t row = index / to.row_words();
          const int w = static_cast<int>(index - row * to.row_words());
          const int source = w < to.key_words() ? w : w - to.key_words() + from.key_words();
          wide.row(first + static_cast<std::uint32_t>(row), to.row_words())[w] =
              w < from.key_words() || w >= to.key_words() ? narrow[row * from.row_words() + source] : 0;
        });
  }

  /// Copies `count` rows of `source`, which has the same width and may be this object. The two runs must not overlap.
  void copy_rows(const PagedRows& source, std::uint32_t from, std::uint32_t count, std::uint32_t to) const {
    const RowTable read = source.table();
    const RowTable written = table();
    const int words = row_words_;
    for_each_index(
        space_, "coset::copy_rows", std::uint64_t{count} * words, KOKKOS_LAMBDA(std::uint64_t index) {
          const auto row = static_cast<std::uint32_t>(index / words);
          written.row(to + row, words)[index % words] = read.row(from + row, words)[index % words];
        });
  }

  /// Calls `visit(address, rows)` for each run of consecutive rows that [begin, end) is made of.
  template <class Visit>
  void for_each_run(std::uint64_t begin, std::uint64_t end, Visit&& visit) const {
    for (end = std::min(end, capacity()); begin < end;) {
      const std::uint64_t within = begin % page_rows();
      const std::uint64_t count = std::min(end - begin, page_rows() - within);
      visit(pages_[begin / page_rows()] + within * row_words_, count);
      begin += count;
    }
  }

 private:
  struct Slab {
    BudgetedBuffer<Space> memory;
    std::uint64_t pages;

    Word* page(std::uint64_t index, std::uint64_t bytes) const {
      return reinterpret_cast<Word*>(memory.data() + index * bytes);
    }
  };

  std::uint64_t page_bytes(int row_words) const { return page_rows() * row_words * sizeof(Word); }

  Slab make_slab(std::uint64_t pages, int row_words) {
    Slab slab{{}, pages};
    slab.memory.reserve(space_, budget_, pages * page_bytes(row_words));
    return slab;
  }

  void publish_table() {
    table_.reserve(space_, budget_, std::bit_ceil(std::max<std::size_t>(pages_.size(), 64)) * sizeof(Word*));
    copy_to_space(space_, "coset::publish_pages", reinterpret_cast<const std::byte*>(pages_.data()),
                  pages_.size() * sizeof(Word*), table_.data());
  }

  Space space_;
  MemoryBudget& budget_;
  int row_words_;
  int shift_ = 0;
  std::deque<Slab> slabs_;
  std::vector<Word*> pages_;
  BudgetedBuffer<Space> table_;
};

}  // namespace coset::detail

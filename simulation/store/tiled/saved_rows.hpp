// The tiled back end's kernels for what a gradient keeps beside the sum (see saved_terms.hpp). They are portable
// Kokkos.
#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/store/saved_terms.hpp>
#include <coset/simulation/store/tiled/budgeted_buffer.hpp>
#include <coset/simulation/store/tiled/row_kernels.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>

namespace coset::detail {

/// Returns uninitialized words in the memory of `space`, of which the first `uncounted` are free. Their number is
/// rounded up, so that a workspace can serve the next run.
template <class Space>
HeldWords hold_on(const Space& space, std::uint64_t words, MemoryBudget& budget, std::uint64_t uncounted = 0) {
  const auto buffer = std::make_shared<BudgetedBuffer<Space>>();
  buffer->reserve(space, budget, growth_step(words, 32, 8) * sizeof(Word), uncounted * sizeof(Word));
  return {buffer, reinterpret_cast<Word*>(buffer->data())};
}

template <class Space>
struct SavedRows {
  Space space;
  RowRange range;
  RowShape shape;
  std::uint32_t rows;

  HeldWords copy(MemoryBudget& budget) const {
    const RowRange from = range;
    const std::uint64_t words = std::uint64_t{rows} * from.row_words;
    HeldWords held = hold_on(space, words, budget);
    Word* const to = held.get();
    for_each_index(
        space, "coset::copy_sum", words,
        KOKKOS_LAMBDA(std::uint64_t index) { to[index] = from[index / from.row_words][index % from.row_words]; });
    return held;
  }

  /// `counter` must be zero, and lie in the memory of `space`.
  SavedAdjoints tabulate_adjoints(std::uint64_t* counter, MemoryBudget& budget) const {
    const RowRange from = range;
    const RowShape format = shape;
    const std::uint32_t count = rows;
    // Each thread takes many rows, so that few atomics are left.
    const std::uint32_t threads = std::min<std::uint32_t>(divide_up(count, 64U), 1U << 17);
    for_each_index(
        space, "coset::count_adjoints", threads, KOKKOS_LAMBDA(std::uint64_t thread) {
          std::uint64_t found = 0;
          for (std::uint64_t index = thread; index < count; index += threads)
            found += AdjointTable::has_adjoint(format, from[index]) ? 1 : 0;
          if (found > 0) KokkosOps::add(counter, found);
        });
    std::uint64_t with_adjoint = 0;
    copy_to_host(space, "coset::read_adjoint_count", counter, 1, &with_adjoint);

    AdjointTable table = AdjointTable::for_rows(with_adjoint, shape.key_words());
    const HeldWords memory = hold_on(space, table.word_count(), budget, small_table_words);
    table.words = memory.get();
    for_each_index(space, "coset::clear_adjoints", table.word_count(), Fill<Word>{table.words, 0});
    for_each_index(
        space, "coset::save_adjoints", count, KOKKOS_LAMBDA(std::uint64_t index) {
          table.insert(from[index],
                       [](Word* word, Word bits) { return Kokkos::atomic_compare_exchange(word, Word{0}, bits) == 0; });
        });
    return {memory, table};
  }

  void look_up_adjoints(AdjointTable table) const {
    const RowRange to = range;
    const RowShape format = shape;
    for_each_index(
        space, "coset::restore_adjoints", rows,
        KOKKOS_LAMBDA(std::uint64_t index) { table.restore(format, to[index]); });
  }
};

}  // namespace coset::detail

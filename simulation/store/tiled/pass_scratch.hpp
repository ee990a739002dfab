#pragma once

#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/top_k.hpp>
#include <coset/simulation/store/tiled/budgeted_buffer.hpp>
#include <coset/simulation/store/tiled/tile_pass.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace coset::detail {

/// What a pass needs for each row, besides the row.
template <class Space>
class PassScratch {
 public:
  struct Arrays {
    Arrays(Arena& arena, std::uint64_t rows)
        : hashes(arena.take<std::uint32_t>(rows)),
          order(arena.take<std::uint32_t>(rows)),
          states(arena.take<RowState>(rows)) {}

    std::uint32_t* hashes;
    std::uint32_t* order;
    RowState* states;
  };

  /// The arrays, the sort's own copy of the first two, and a margin for small tables.
  static constexpr std::size_t bytes_per_row = 9 + 8 + 2;

  PassScratch(const Space& space, MemoryBudget& budget) : space_(space), budget_(budget) {}

  std::uint64_t rows() const { return rows_; }

  /// Makes room for `rows`, and perhaps for more, up to `most_rows`.
  void reserve(std::uint64_t rows, std::uint64_t most_rows) {
    if (rows <= rows_) return;
    release();
    const std::uint64_t wanted = std::min(growth_step(rows, 1 << 16, 2), most_rows);
    arrays_.reserve(space_, budget_, layout_bytes<Arrays>(wanted));
    rows_ = wanted;
  }

  void release() {
    arrays_.release(space_);
    sort_.release(space_);
    extents_.release(space_);
    selection_.release(space_);
    rows_ = 0;
  }

  Arrays arrays() const {
    Arena arena(arrays_.data());
    return {arena, rows_};
  }

  Extent* extents(std::size_t count) {
    extents_.reserve(space_, budget_, std::bit_ceil(std::max<std::size_t>(count, 64)) * sizeof(Extent), fixed_bytes);
    return reinterpret_cast<Extent*>(extents_.data());
  }

  /// Room to select among `count` ranks, and a workspace for that. The ranks lie in the sort's workspace.
  std::pair<Priority*, Workspace<Space>*> for_selection(std::uint64_t count) {
    const std::size_t bytes = room_to_select(count) * sizeof(Priority);
    if (bytes > sort_.workspace().bytes()) sort_.reserve(space_, budget_, growth_step(bytes, 1024, 4), fixed_bytes);
    selection_.reserve(space_, budget_, top_k_workspace_bytes<Priority>(space_, StoredBits<Priority>()), fixed_bytes);
    return {reinterpret_cast<Priority*>(sort_.data()), &selection_.workspace()};
  }

  /// Sorts the first `count` hashes by their low `bits`, and their order with them.
  void sort(std::uint32_t count, int bits) {
    const SortOptions options{.bits = {0, bits}, .inspect_keys = false};
    const auto bytes = [&](std::uint64_t rows) {
      return radix_sort_workspace_bytes<std::uint32_t, std::uint32_t>(space_, rows, options);
    };
    if (bytes(count) > sort_.workspace().bytes())
      sort_.reserve(space_, budget_, std::max(bytes(count), bytes(rows_)), fixed_bytes);
    using Array = Kokkos::View<std::uint32_t*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
    radix_sort(space_, Array(arrays().hashes, count), Array(arrays().order, count), sort_.workspace(), options);
  }

 private:
  static constexpr std::size_t fixed_bytes = BudgetedBuffer<Space>::fixed_bytes;

  Space space_;
  MemoryBudget& budget_;
  std::uint64_t rows_ = 0;
  BudgetedBuffer<Space> arrays_;
  BudgetedBuffer<Space> sort_;
  BudgetedBuffer<Space> extents_;
  BudgetedBuffer<Space> selection_;
};

}  // namespace coset::detail

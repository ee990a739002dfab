#pragma once

#include <coset/simulation/engine/tiled/budgeted_buffer.hpp>
#include <coset/simulation/engine/tiled/tile_tables.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace coset::detail {

/// The one block of memory that carries tables to the kernels and their Report back, so that each is a single copy.
template <class Space>
class KernelBlock {
 public:
  KernelBlock(const Space& space, MemoryBudget& budget) : space_(space), budget_(budget) {}

  /// Sends a Report that is zero but for `support`, and after it the arrays of a `Layout`. They are zero until
  /// `fill(host, device)` writes them through the first of its two layouts. Returns the second.
  template <class Layout, class Fill, class... Arguments>
  Layout send(RowShape shape, std::span<const Word> support, Fill&& fill, const Arguments&... arguments) {
    shape_ = shape;
    const std::size_t bytes = report_bytes() + layout_bytes<Layout>(arguments...);
    memory_.reserve(space_, budget_, std::bit_ceil(bytes));
    staged_.assign(bytes / sizeof(GateQuad), {});
    Arena on_host(staged_bytes() + report_bytes());
    Arena on_device(memory_.data() + report_bytes());
    Layout host(on_host, arguments...);
    Layout device(on_device, arguments...);
    std::ranges::copy(support, report_at(staged_bytes()).support);
    fill(host, device);
    copy_to_space(space_, staged_bytes(), bytes, memory_.data());
    return device;
  }

  /// The Report that kernels write to.
  Report report() const { return report_at(memory_.data()); }

  /// Waits for the kernels, and returns a copy of their Report that lasts until the next call.
  Report receive() {
    copy_to_host(space_, memory_.data(), report_bytes(), staged_bytes());
    return report_at(staged_bytes());
  }

 private:
  std::size_t report_bytes() const { return layout_bytes<Report>(shape_); }
  std::byte* staged_bytes() { return reinterpret_cast<std::byte*>(staged_.data()); }

  Report report_at(std::byte* memory) const {
    Arena arena(memory);
    return {arena, shape_};
  }

  Space space_;
  MemoryBudget& budget_;
  RowShape shape_{1};
  BudgetedBuffer<Space> memory_;
  std::vector<GateQuad> staged_;  // of the type with the strictest alignment
};

}  // namespace coset::detail

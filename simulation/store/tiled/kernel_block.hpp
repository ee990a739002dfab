#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/store/tiled/budgeted_buffer.hpp>
#include <coset/simulation/store/tiled/tile_tables.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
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
    if (std::exchange(is_sending_, true)) fence(space_, "coset::send_tables");
    shape_ = shape;
    const std::size_t bytes = report_bytes() + layout_bytes<Layout>(arguments...);
    memory_.reserve(space_, budget_, std::bit_ceil(bytes), BudgetedBuffer<Space>::fixed_bytes);
    staged_.assign(bytes / sizeof(GateQuad), {});
    Arena on_host(staged_bytes() + report_bytes());
    Arena on_device(memory_.data() + report_bytes());
    Layout host(on_host, arguments...);
    Layout device(on_device, arguments...);
    std::ranges::copy(support, report_at(staged_bytes()).support);
    fill(host, device);
    Kokkos::deep_copy(space_,
                      Kokkos::View<char*, typename Space::memory_space>(reinterpret_cast<char*>(memory_.data()), bytes),
                      Kokkos::View<char*, Kokkos::HostSpace>(reinterpret_cast<char*>(staged_bytes()), bytes));
    return device;
  }

  /// The Report that kernels write to.
  Report report() const { return report_at(memory_.data()); }

  /// Waits for the kernels, and returns a copy of their Report that lasts until the next call.
  Report receive() {
    copy_to_host(space_, "coset::receive_report", memory_.data(), report_bytes(), staged_bytes());
    is_sending_ = false;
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
  bool is_sending_ = false;       // whether a copy may still be reading it
};

}  // namespace coset::detail

#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/store/tiled/budgeted_buffer.hpp>

#include <stdexcept>
#include <string>

namespace coset::detail {

/// Host memory that `Space` copies to and from at full speed.
template <class Space>
struct PinnedMemory {
  using type = Kokkos::HostSpace;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct PinnedMemory<Kokkos::Cuda> {
  using type = Kokkos::CudaHostPinnedSpace;
};
#endif

/// Memory of `Space` that grows by a quarter more than it must, so that it seldom does.
template <class Space>
class GrowingBuffer {
 public:
  GrowingBuffer(const Space& space, MemoryBudget& budget) : space_(space), budget_(budget) {}

  /// Room for so many items. It loses what it held if it grows.
  template <class Item>
  Item* hold(std::uint64_t count) {
    const std::uint64_t bytes = count * sizeof(Item);
    if (bytes > workspace().bytes()) buffer_.reserve(space_, budget_, bytes + bytes / 4);
    return reinterpret_cast<Item*>(buffer_.data());
  }

  Workspace<Space>& workspace() { return buffer_.workspace(); }

 private:
  Space space_;
  MemoryBudget& budget_;
  BudgetedBuffer<Space> buffer_;
};

template <class Space>
class SpaceBuffer final : public MessageBuffer {
 public:
  SpaceBuffer(const Space& space, MemoryBudget& budget, bool is_staged)
      : space_(space), buffer_(space, budget), is_staged_(is_staged) {}

  Word* resize(std::uint64_t words) override {
    words_ = words;
    rows_ = buffer_.template hold<Word>(words);
    if (!is_staged_ || staged_.size() >= words) return rows_;
    staged_ = {};
    try {
      staged_ = Staged(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("coset::staged_rows")),
                       buffer_.workspace().bytes() / sizeof(Word));
    } catch (const std::runtime_error&) {
      throw BudgetReached();
    }
    return rows_;
  }

  Word* for_mpi() override { return is_staged_ ? staged_.data() : rows_; }

  void seal() override {
    copy_between<Pinned, Memory>(space_, "coset::stage_rows", rows_, is_staged_ ? words_ : 0, staged_.data());
  }

  const Word* unseal() override {
    copy_between<Memory, Pinned>(space_, "coset::unstage_rows", staged_.data(), is_staged_ ? words_ : 0, rows_);
    return rows_;
  }

 private:
  using Memory = typename Space::memory_space;
  using Pinned = typename PinnedMemory<Space>::type;
  using Staged = Kokkos::View<Word*, Pinned>;

  Space space_;
  GrowingBuffer<Space> buffer_;
  bool is_staged_;
  Staged staged_;
  Word* rows_ = nullptr;
  std::uint64_t words_ = 0;
};

}  // namespace coset::detail
